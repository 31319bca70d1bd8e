# args: out=[0] v=[1,0]
# error: Illegal division by zero
use v5.36;
use List::Util qw(any);
use PerCUDA;

sub inverse :Kernel(size => 'out') ($out, $v) {
    $out->[$x] = (any { $_ > 0 } map { 1 / $_ } @$v) ? 1 : 0;    # <- error
    return;
}
