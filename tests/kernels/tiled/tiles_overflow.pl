# args: p:l=iota:20x20 out:d=zeros:20x20
use v5.36;
use PerCUDA;

sub overflow :Kernel(size => 'out') ($p, $out) {
    my $sum = 0;
    $sum += $p->[$x][$_] * $p->[$_][$y] * 20_000_000_000_000 for 0 .. $#$p;
    $out->[$x][$y] = $sum;
}
