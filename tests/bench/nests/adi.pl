# Heat in a square by alternating directions: tridiagonal solves down the columns, then along the rows.
# args: steps=3 n=9 v:d=zeros:9x9 p:d=zeros:9x9 q:d=zeros:9x9 u:d=iota:9x9
# bench: steps=25 n=1000 v:d=zeros:1000x1000 p:d=zeros:1000x1000 q:d=zeros:1000x1000 u:d=random:1000x1000
use v5.36;
use PerCUDA;

sub adi :Kernel ($steps, $n, $v, $p, $q, $u) {
    my ($dx, $dy, $dt) = (1 / $n, 1 / $n, 1 / $steps);
    my $mul1 = 2 * $dt / ($dx * $dx);
    my $mul2 = $dt / ($dy * $dy);
    my ($a, $b, $c) = (-$mul1 / 2, 1 + $mul1, -$mul1 / 2);
    my ($d, $e, $f) = (-$mul2 / 2, 1 + $mul2, -$mul2 / 2);
    for my $t (1 .. $steps) {
        for my $i (1 .. $n - 2) {
            $v->[0][$i] = 1;
            $p->[$i][0] = 0;
            $q->[$i][0] = $v->[0][$i];
            for my $j (1 .. $n - 2) {
                $p->[$i][$j] = -$c / ($a * $p->[$i][ $j - 1 ] + $b);
                $q->[$i][$j] =
                  (-$d * $u->[$j][ $i - 1 ] + (1 + 2 * $d) * $u->[$j][$i] - $f * $u->[$j][ $i + 1 ] - $a * $q->[$i][ $j - 1 ])
                  / ($a * $p->[$i][ $j - 1 ] + $b);
            }
            $v->[ $n - 1 ][$i] = 1;
            for my $j (reverse 1 .. $n - 2) {
                $v->[$j][$i] = $p->[$i][$j] * $v->[ $j + 1 ][$i] + $q->[$i][$j];
            }
        }
        for my $i (1 .. $n - 2) {
            $u->[$i][0] = 1;
            $p->[$i][0] = 0;
            $q->[$i][0] = $u->[$i][0];
            for my $j (1 .. $n - 2) {
                $p->[$i][$j] = -$f / ($d * $p->[$i][ $j - 1 ] + $e);
                $q->[$i][$j] =
                  (-$a * $v->[ $i - 1 ][$j] + (1 + 2 * $a) * $v->[$i][$j] - $c * $v->[ $i + 1 ][$j] - $d * $q->[$i][ $j - 1 ])
                  / ($d * $p->[$i][ $j - 1 ] + $e);
            }
            $u->[$i][ $n - 1 ] = 1;
            for my $j (reverse 1 .. $n - 2) {
                $u->[$i][$j] = $p->[$i][$j] * $u->[$i][ $j + 1 ] + $q->[$i][$j];
            }
        }
    }
    return;
}
