# args: p:d=iota:37x37 out:d=zeros:1369 n=37
# args: p:d=iota:37x37 out:d=zeros:1369 n=30
# With a pitch of 37 each cell has its own element. With less, cells share some.
use v5.36;
use PerCUDA;

sub product :Kernel(size => 'p') ($p, $out, $n) {
    $out->[ $x * $n + $y ] += $p->[$x][$_] * $p->[$_][$y] / 7 for 0 .. $#$p;
}
