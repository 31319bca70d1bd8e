# B = alpha A' B in place, where A is lower triangular with a unit diagonal.
# args: m=7 n=9 alpha=1.5 A:d=iota:7x7 B:d=iota:7x9
# bench: m=900 n=1100 alpha=1.5 A:d=random:900x900 B:d=random:900x1100
use v5.36;
use PerCUDA;

sub trmm :Kernel ($m, $n, $alpha, $A, $B) {
    for my $i (0 .. $m - 1) {
        for my $j (0 .. $n - 1) {
            for my $k ($i + 1 .. $m - 1) {
                $B->[$i][$j] += $A->[$k][$i] * $B->[$k][$j];
            }
            $B->[$i][$j] = $alpha * $B->[$i][$j];
        }
    }
    return;
}
