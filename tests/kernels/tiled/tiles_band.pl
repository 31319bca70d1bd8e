# args: p:d=iota:75x75 q:d=iota:75x70 out:d=zeros:75x70 reach=20
use v5.36;
use PerCUDA;

# Both bounds are clamped, and a factor goes with one of the loads.
sub band :Kernel(size => 'out') ($p, $q, $out, $reach) {
    my $first = $x > $reach       ? $x - $reach : 0;
    my $top  = $x + $reach < $#$q ? $x + $reach : $#$q;
    my $sum   = 0.1;
    $sum += 0.3 * $p->[$x][$_] * $q->[$_][$y] for $first .. $top;
    $out->[$x][$y] = $sum;
}
