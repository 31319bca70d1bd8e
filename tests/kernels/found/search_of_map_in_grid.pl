# args: out=[0,0,0,0] v=[1,4,2,3]
use v5.36;
use List::Util qw(first);
use PerCUDA;

sub above :Kernel(size => 'out') ($out, $v) {
    $out->[$x] = (first { $_ > 3 * $x } map { 2 * $_ } @$v) // -1;
    return;
}
