# args: seed=7 n=5000
# After srand, every engine draws perl's numbers, in serial code and in loops that may be parallel.
use v5.36;
use PerCUDA;

sub draws :Kernel ($seed, $n) {
    srand $seed;
    my @dice = map { 1 + int rand 6 } 1 .. $n;
    my $walk = 0;
    $walk = $walk / 2 + rand for 1 .. 10;
    return (\@dice, $walk);
}
