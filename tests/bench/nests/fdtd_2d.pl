# Maxwell's equations in a plane, by finite differences in time. The first row is the source.
# args: steps=3 nx=7 ny=9 source:d=iota:3 ex:d=iota:7x9 ey:d=iota:7x9 hz:d=iota:7x9
# bench: steps=200 nx=1000 ny=1200 source:d=random:200 ex:d=random:1000x1200 ey:d=random:1000x1200 hz:d=random:1000x1200
use v5.36;
use PerCUDA;

sub fdtd_2d :Kernel ($steps, $nx, $ny, $source, $ex, $ey, $hz) {
    for my $t (0 .. $steps - 1) {
        for my $j (0 .. $ny - 1) {
            $ey->[0][$j] = $source->[$t];
        }
        for my $i (1 .. $nx - 1) {
            for my $j (0 .. $ny - 1) {
                $ey->[$i][$j] -= 0.5 * ($hz->[$i][$j] - $hz->[ $i - 1 ][$j]);
            }
        }
        for my $i (0 .. $nx - 1) {
            for my $j (1 .. $ny - 1) {
                $ex->[$i][$j] -= 0.5 * ($hz->[$i][$j] - $hz->[$i][ $j - 1 ]);
            }
        }
        for my $i (0 .. $nx - 2) {
            for my $j (0 .. $ny - 2) {
                $hz->[$i][$j] -= 0.7 * ($ex->[$i][ $j + 1 ] - $ex->[$i][$j] + $ey->[ $i + 1 ][$j] - $ey->[$i][$j]);
            }
        }
    }
    return;
}
