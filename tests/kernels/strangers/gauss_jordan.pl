# args: m=[[0,2,1],[4,-6,0],[-2,7,3]]
use strict;
use warnings;
use Carp;
use PerCUDA;

sub invert :Kernel {
    my $m = shift;
    croak "not a matrix" unless ref($m) eq 'ARRAY';
    my $n = scalar(@{$m});
    my @aug = map { my $i = $_; [ @{ $m->[$i] }, map { $_ == $i ? 1 : 0 } 0 .. $n - 1 ] } 0 .. $n - 1;
    for my $col (0 .. $n - 1) {
        my ($pivot) = sort { abs($aug[$b][$col]) <=> abs($aug[$a][$col]) } $col .. $n - 1;
        croak "singular matrix" if abs($aug[$pivot][$col]) < 1e-12;
        @aug[$col, $pivot] = @aug[$pivot, $col];
        my $lead = $aug[$col][$col];
        $_ /= $lead foreach @{ $aug[$col] };
        for my $row (grep { $_ != $col } 0 .. $n - 1) {
            my $f = $aug[$row][$col] or next;
            $aug[$row][$_] -= $f * $aug[$col][$_] for 0 .. 2 * $n - 1;
        }
    }
    splice @$_, 0, $n for @aug;
    return \@aug;
}
