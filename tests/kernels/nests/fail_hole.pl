# args: m=[[9.5,1.5,null],[1.5,8.5,0.5],[0.5,0.25,7.5]]
# error: uninitialized
# The update may take a gap for zero, but the product may not.
use v5.36;
use PerCUDA;

sub hole :Kernel ($m) {
    my $top = $#$m;
    for my $k (0 .. $top) {
        for my $i ($k + 1 .. $top) {
            $m->[$i][$_] -= $m->[$i][$k] * $m->[$k][$_] for $k + 1 .. $top;    # <- error
        }
    }
    return;
}
