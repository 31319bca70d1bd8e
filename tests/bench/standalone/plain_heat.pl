# bench: steps=200 n=1300 u:d=random:1300x1300 w:d=zeros:1300x1300
use v5.36;
use PerCUDA;

sub heat :Kernel ($steps, $n, $u, $w) {
    for (1 .. $steps) {
        for my $i (1 .. $n - 2) {
            for my $j (1 .. $n - 2) {
                $w->[$i][$j] = ($u->[ $i - 1 ][$j] + $u->[ $i + 1 ][$j] + $u->[$i][ $j - 1 ] + $u->[$i][ $j + 1 ]) / 4;
            }
        }
        ($u, $w) = ($w, $u);
    }
    return;
}
