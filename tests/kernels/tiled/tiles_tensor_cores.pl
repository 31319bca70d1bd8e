# args: p:d=iota:70x70 q:f=iota:70x70 out:d=iota:70x70 alpha=0.5 from=0
# args: p:d=iota:70x70 q:d=iota:70x70 out:d=iota:70x70 alpha=0.25 from=1
use v5.36;
use PerCUDA;

# Every sum is exact, so their order does not show.
sub tensor_cores :Kernel(size => 'out', fast => 1) ($p, $q, $out, $alpha, $from) {
    my $sum = $out->[$x][$y];
    for my $k ($from * $x .. $#$p) {
        $sum += $p->[$x][$k] * $q->[$k][$y] * $alpha - $q->[$k][$x] * $p->[$y][$k];
    }
    $out->[$x][$y] = $sum;
}
