# args: v=[3,-5,4,1,-9]
# An argument of `max` may change a variable, as it does so before `max` chooses.
use v5.36;
use PerCUDA;
use List::Util 'max';

sub greatest_running_total :Kernel ($v) {
    my ($best, $total) = (0, 0);
    $best = max($best, $total += $_) for @$v;
    return $best;
}
