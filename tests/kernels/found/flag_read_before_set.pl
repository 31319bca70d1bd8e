# args: v:d=[3,1,2,5,4]
# The first trip of `min` sees that it has no value yet, though each trip sets that flag to the same.
use v5.36;
use List::Util qw(min);
use PerCUDA;

sub least :Kernel ($v) {
    return min map { $v->[ 1 % @$v ] } @$v;
}
