# args: n=1
use v5.36;
use List::Util qw(min);
use PerCUDA;

sub extreme_in_choice_changes :Kernel ($n) { return (min($n, 5) // 1) + ++$n }
