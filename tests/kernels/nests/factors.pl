# args: n=70 m:d=zeros:70x70
# args: n=33 m:d=zeros:40x40
# args: n=2 m:d=zeros:2x2
# reference: interp
# LU by rows, with a scalar that lives through a whole dot product.
use v5.36;
use PerCUDA;

sub factors :Kernel ($n, $m) {
    for my $i (0 .. $n - 1) {
        $m->[$i][$_] = ($i * 7 + $_ * 3) % 11 / 13 + ($i == $_ ? $n : 0) for 0 .. $n - 1;
    }

    for my $i (0 .. $n - 1) {
        for my $j (0 .. $i - 1) {
            my $rest = $m->[$i][$j];
            $rest -= $m->[$i][$_] * $m->[$_][$j] for 0 .. $j - 1;
            $m->[$i][$j] = $rest / $m->[$j][$j];
        }
        for my $j ($i .. $n - 1) {
            $m->[$i][$j] -= $m->[$i][$_] * $m->[$_][$j] for 0 .. $i - 1;
        }
    }
    return;
}
