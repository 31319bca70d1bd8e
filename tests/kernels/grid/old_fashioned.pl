# args: in:d=[[1,2,3],[4,5.5,6]] out=[] gain=3
# Perl as it was written before signatures: prototypes, `&` calls, `$_[0]`, `our`, and no `use v5.36`.
## no critic (ProhibitCommaSeparatedStatements, RequireArgUnpacking)
use strict;
use warnings;
use PerCUDA;

our $BIAS = 0.25;

sub HALF ()   { 0.5 }
sub square($) { $_[0] * $_[0] }

sub between($$$) {
    my $value = shift;
    my ($low, $high) = @_;
    return ($value >= $low && $value <= $high);
}

sub rescale : Kernel(size => 'in') {
    my ($in, $out, $gain) = @_;
    my ($i, $sum);
    for ($i = 0, $sum = 0; $i <= $y; $i++) {
        $sum += ${ $$in[$x] }[$i];
    }
    $$out[$x][$y] = HALF + $BIAS * &square($sum) + ((square $gain) < 10) + &between($sum, 2, 9);
}
