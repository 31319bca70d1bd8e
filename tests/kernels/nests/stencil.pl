# args: steps=23 u:d=iota:1500 v:d=zeros:1500
# args: steps=3 u:d=iota:9 v:d=zeros:9
# reference: interp
# A stencil that reaches two cells, in bands through several steps.
use v5.36;
use PerCUDA;

sub stencil :Kernel ($steps, $u, $v) {
    for my $t (1 .. $steps) {
        $v->[$_] = ($u->[ $_ - 2 ] + $u->[ $_ + 1 ] + $t) / 3 for 2 .. $#$u - 1;
        $u->[$_] = $v->[ $_ - 1 ] * 0.7 - $v->[ $_ + 2 ] / 9 for 1 .. $#$u - 2;
    }
    return;
}
