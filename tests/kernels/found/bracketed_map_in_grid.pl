# args: v=[1,2,3] out=[]
use v5.36;
use List::Util qw(max);
use PerCUDA;

sub top :Kernel(size => 'v') ($v, $out) {
    $out->[$x] = max(2, (map { $_ * $x } @$v));
}
