# args: m:i=[[3,1],[2,5]] out:i=[0,0]
# error: not supported: changing a variable or an element while a list holds it
use v5.36;
use List::Util qw(max);
use PerCUDA;

sub late :Kernel(size => 'out') ($m, $out) {
    $out->[$x] = max($m->[$x][0], 1) + ($m->[$x][ $x - 1 ] = 7);    # <- error
}
