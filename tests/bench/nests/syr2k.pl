# The lower triangle of C = alpha A B' + alpha B A' + beta C.
# args: n=9 m=7 alpha=1.5 beta=1.2 A:d=iota:9x7 B:d=iota:9x7 C:d=iota:9x9
# bench: n=900 m=750 alpha=1.5 beta=1.2 A:d=random:900x750 B:d=random:900x750 C:d=random:900x900
use v5.36;
use PerCUDA;

sub syr2k :Kernel ($n, $m, $alpha, $beta, $A, $B, $C) {
    for my $i (0 .. $n - 1) {
        for my $j (0 .. $i) {
            $C->[$i][$j] *= $beta;
        }
        for my $k (0 .. $m - 1) {
            for my $j (0 .. $i) {
                $C->[$i][$j] += $A->[$j][$k] * $alpha * $B->[$i][$k] + $B->[$j][$k] * $alpha * $A->[$i][$k];
            }
        }
    }
    return;
}
