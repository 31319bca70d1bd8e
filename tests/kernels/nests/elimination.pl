# args: n=67 m:d=iota:4489
# args: n=1 m:d=iota:1
# reference: interp
# C-style loops over a flat matrix.
use v5.36;
use PerCUDA;

sub elimination :Kernel ($n, $m) {
    $m->[ $_ * $n + $_ ] += 1e6 for 0 .. $n - 1;
    for (my $k = 0; $k < $n; $k++) {
        for (my $i = $k + 1; $i < $n; $i++) {
            my $factor = $m->[ $i * $n + $k ] / $m->[ $k * $n + $k ];
            for (my $j = $k; $j < $n; $j++) {
                $m->[ $i * $n + $j ] -= $factor * $m->[ $k * $n + $j ];
            }
        }
    }
    return;
}
