# Solves A x = b: A = L U in place without pivoting, then a substitution forwards and one backwards.
# args: n=9 A:d=iota:9x9 b:d=iota:9 y:d=zeros:9 x:d=zeros:9
# bench: n=1100 A:d=random:1100x1100 b:d=random:1100 y:d=zeros:1100 x:d=zeros:1100
use v5.36;
use PerCUDA;

sub ludcmp :Kernel ($n, $A, $b, $y, $x) {
    # Setup: A becomes diagonally dominant.
    for my $i (0 .. $n - 1) {
        $A->[$i][$i] += $n;
    }
    for my $i (0 .. $n - 1) {
        for my $j (0 .. $i - 1) {
            my $w = $A->[$i][$j];
            for my $k (0 .. $j - 1) {
                $w -= $A->[$i][$k] * $A->[$k][$j];
            }
            $A->[$i][$j] = $w / $A->[$j][$j];
        }
        for my $j ($i .. $n - 1) {
            my $w = $A->[$i][$j];
            for my $k (0 .. $i - 1) {
                $w -= $A->[$i][$k] * $A->[$k][$j];
            }
            $A->[$i][$j] = $w;
        }
    }
    for my $i (0 .. $n - 1) {
        my $w = $b->[$i];
        for my $j (0 .. $i - 1) {
            $w -= $A->[$i][$j] * $y->[$j];
        }
        $y->[$i] = $w;
    }
    for my $i (reverse 0 .. $n - 1) {
        my $w = $y->[$i];
        for my $j ($i + 1 .. $n - 1) {
            $w -= $A->[$i][$j] * $x->[$j];
        }
        $x->[$i] = $w / $A->[$i][$i];
    }
    return;
}
