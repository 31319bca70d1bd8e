# args: v=[0,3] out=[]
# A kernel that takes false as a string still computes with it as 0.
use v5.36;
use List::Util qw(none);
use PerCUDA;

sub mix :Kernel(size => 'v') ($v, $out) {
    $out->[$x] = length(none { $_ } @$v) + 2 * ($v->[$x] ? 1 : $x > 0);
}
