# y = alpha A x + beta B x.
# args: n=9 alpha=1.5 beta=1.2 A:d=iota:9x9 B:d=iota:9x9 x:d=iota:9 tmp:d=zeros:9 y:d=zeros:9
# bench: n=6500 alpha=1.5 beta=1.2 A:d=random:6500x6500 B:d=random:6500x6500 x:d=random:6500 tmp:d=zeros:6500 y:d=zeros:6500
use v5.36;
use PerCUDA;

sub gesummv :Kernel ($n, $alpha, $beta, $A, $B, $x, $tmp, $y) {
    for my $i (0 .. $n - 1) {
        $tmp->[$i] = 0;
        $y->[$i]   = 0;
        for my $j (0 .. $n - 1) {
            $tmp->[$i] = $A->[$i][$j] * $x->[$j] + $tmp->[$i];
            $y->[$i]   = $B->[$i][$j] * $x->[$j] + $y->[$i];
        }
        $y->[$i] = $alpha * $tmp->[$i] + $beta * $y->[$i];
    }
    return;
}
