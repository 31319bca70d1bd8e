# args: n=40 m:d=zeros:40x40
# error: division by zero
# The error is the serial loop's, though the blocks meet it in another order.
use v5.36;
use PerCUDA;

sub pivot :Kernel ($n, $m) {
    $m->[$_][$_] = $_ - 35 for 0 .. $n - 1;
    for my $k (0 .. $n - 1) {
        for my $i ($k + 1 .. $n - 1) {
            $m->[$i][$k] /= $m->[$k][$k];    # <- error
            $m->[$i][$_] -= $m->[$i][$k] * $m->[$k][$_] for $k + 1 .. $n - 1;
        }
    }
    return;
}
