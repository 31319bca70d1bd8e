# args: d:d=iota:600x21 p:d=zeros:600x21 q:d=zeros:12600 n=21 step=21
use v5.36;
use PerCUDA;

# Thomas's forward sweep down each column, with checks between its stores. One array is flat.
sub tridiagonal :Kernel(size => ['n']) ($d, $p, $q, $n, $step) {
    for my $k (1 .. $#$d) {
        $p->[$k][$x] = 0.3 / (2 - 0.1 * $p->[ $k - 1 ][$x]);
        $q->[ $k * $step + $x ] = ($d->[$k][$x] - $q->[ ($k - 1) * $step + $x ]) / (3 + $p->[$k][$x]);
    }
}
