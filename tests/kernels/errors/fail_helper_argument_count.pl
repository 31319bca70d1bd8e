# args: out:d=zeros:2
# error: too few arguments
use v5.36;
use PerCUDA;

sub add ($p, $q) { $p + $q }    # <- error

sub broken :Kernel(size => 'out') ($out) {
    $out->[$x] = add($x);    # <- error
}
