# args: 12 7 3 19 19 4 25 8
# args: 2.5 -1 0.25 9 -6.5
# args: 42
# The argument list is the data: @_, $#_ and $_[$i], in a sub without a signature.
## no critic (RequireArgUnpacking)
use strict;
use warnings;
use PerCUDA;

sub widest_step :Kernel {
    my $total = 0;
    $total += $_ for @_;
    my $mean = $total / @_;

    my ($widest, $where) = (0, -1);
    for my $i (1 .. $#_) {
        my $step = abs($_[$i] - $_[$i - 1]);
        if ($step > $widest) {
            $widest = $step;
            $where  = $i;
        }
    }
    return ($mean, $widest, $where, $_[-1], scalar @_);
}
