# Solves a x = b by Gaussian elimination without pivoting. The matrix is flat, row after row.
# args: n=9 a:d=iota:81 b:d=iota:9 x:d=zeros:9
# bench: n=1500 a:d=random:2250000 b:d=random:1500 x:d=zeros:1500
use v5.36;
use PerCUDA;

sub gauss :Kernel ($n, $a, $b, $x) {
    # Setup: the matrix becomes diagonally dominant.
    for (my $i = 0; $i < $n; $i++) {
        $a->[ $i * $n + $i ] += $n;
    }
    for (my $k = 0; $k < $n - 1; $k++) {
        for (my $i = $k + 1; $i < $n; $i++) {
            my $factor = $a->[ $i * $n + $k ] / $a->[ $k * $n + $k ];
            for (my $j = $k + 1; $j < $n; $j++) {
                $a->[ $i * $n + $j ] -= $factor * $a->[ $k * $n + $j ];
            }
            $b->[$i] -= $factor * $b->[$k];
        }
    }
    for (my $i = $n - 1; $i >= 0; $i--) {
        my $sum = $b->[$i];
        for (my $j = $i + 1; $j < $n; $j++) {
            $sum -= $a->[ $i * $n + $j ] * $x->[$j];
        }
        $x->[$i] = $sum / $a->[ $i * $n + $i ];
    }
    return;
}
