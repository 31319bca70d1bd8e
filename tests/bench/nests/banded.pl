# Solves A x = b in place, where A has w diagonals each side of the main one. A[i][j] is kept in band[i][j - i + w].
# args: n=9 w=2 band:d=iota:9x5 x:d=iota:9
# bench: n=12000 w=250 band:d=random:12000x501 x:d=random:12000
use v5.36;
use List::Util qw(max min);
use PerCUDA;

sub banded :Kernel ($n, $w, $band, $x) {
    # Setup: A becomes diagonally dominant.
    $band->[$_][$w] += 2 * $w + 1 for 0 .. $n - 1;

    for my $k (0 .. $n - 2) {
        my $end = min($k + $w, $n - 1);
        for my $i ($k + 1 .. $end) {
            my $factor = $band->[$i][ $k - $i + $w ] / $band->[$k][$w];
            $band->[$i][ $k - $i + $w ] = $factor;
            for my $j ($k + 1 .. $end) {
                $band->[$i][ $j - $i + $w ] -= $factor * $band->[$k][ $j - $k + $w ];
            }
        }
    }
    for my $i (1 .. $n - 1) {
        $x->[$i] -= $band->[$i][ $_ - $i + $w ] * $x->[$_] for max(0, $i - $w) .. $i - 1;
    }
    for my $i (reverse 0 .. $n - 1) {
        my $sum = $x->[$i];
        for my $j ($i + 1 .. min($i + $w, $n - 1)) {
            $sum -= $band->[$i][ $j - $i + $w ] * $x->[$j];
        }
        $x->[$i] = $sum / $band->[$i][$w];
    }
    return;
}
