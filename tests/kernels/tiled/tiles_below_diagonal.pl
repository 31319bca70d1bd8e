# args: p:d=iota:83x83 out:d=iota:83x83
use v5.36;
use PerCUDA;

# The product of two triangles: cells differ in whether they loop, and in both bounds.
sub below_diagonal :Kernel(size => 'out') ($p, $out) {
    return if $y > $x;
    my $sum = $out->[$x][$y];
    $sum -= $p->[$x][$_] / 7 * $p->[$_][$y] for $y .. $x - 1;
    $out->[$x][$y] = $sum;
}
