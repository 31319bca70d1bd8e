# args: p=[[1.5,2.5],[3.5,4.5],[0.5,7.5]] q=[[0.1,0.2,0.3],[0.4,0.5,0.6]] m=[[9.5,1.5,2.5],[1.5,8.5,0.5],[0.5,0.25,7.5]]
# args: p=[[1,2],[3,4],[5,6]] q=[[7,8,9],[1,2,3]] m=[[9.5,1.5,2.5,0.5],[1.5,null,0.5,null],[0.5,0.25,null,null],[2.5,null,null,6.5]]
# An update takes undef for zero: in a product into an empty array, and in a factorisation of a matrix with gaps.
use v5.36;
use PerCUDA;

sub holes :Kernel ($p, $q, $m) {
    my @product = map { [] } @$p;
    my @copy;
    for my $i (0 .. $#$p) {
        for my $k (0 .. $#$q) {
            $product[$i][$_] += $p->[$i][$k] * $q->[$k][$_] for 0 .. $#{ $q->[0] };
        }
        $copy[$i][$_] = $product[$i][$_] for 0 .. $#{ $q->[0] };
    }
    my $top = $#$m;
    for my $k (0 .. $top) {
        for my $i ($k + 1 .. $top) {
            $m->[$i][$k] /= $m->[$k][$k];
            $m->[$i][$_] -= $m->[$i][$k] * $m->[$k][$_] for $k + 1 .. $top;
        }
    }
    return \@product, \@copy;
}
