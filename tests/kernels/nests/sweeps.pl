# args: steps=10 n=45 m:d=zeros:45x45
# reference: interp
# Sweeps in place, which need skewing.
use v5.36;
use PerCUDA;

sub sweeps :Kernel ($steps, $n, $m) {
    for my $i (0 .. $n - 1) {
        $m->[$i][$_] = ($i * 7 + $_ * 3) % 11 / 13 + ($i == $_ ? $n : 0) for 0 .. $n - 1;
    }

    for (1 .. $steps) {
        for my $i (1 .. $n - 2) {
            for my $j (1 .. $n - 2) {
                $m->[$i][$j] = ($m->[ $i - 1 ][ $j + 1 ] + $m->[$i][ $j - 1 ] + $m->[ $i + 1 ][ $j - 1 ]) / 3;
            }
        }
    }
    return;
}
