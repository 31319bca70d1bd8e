# args: seed=11 out:d=zeros:37x41
# reference: interp
# After srand, every engine draws the same numbers, however many each cell takes.
use v5.36;
use PerCUDA;

sub draws :Kernel(size => 'out') ($seed, $out) {
    srand $seed + 41 * $x + $y;
    my $tries = 1;
    $tries++ while rand() < 0.6;
    $out->[$x][$y] = $tries + rand;
}
