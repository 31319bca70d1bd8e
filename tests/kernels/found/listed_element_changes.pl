# args: v=[3,1,2] i=-1
use v5.36;
use List::Util qw(max);
use PerCUDA;

sub late :Kernel ($v, $i) {
    return max($v->[2], 1) + ($v->[$i] = 7);
}
