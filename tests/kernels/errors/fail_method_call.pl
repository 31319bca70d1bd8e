# args: in:d=[1,2] out:d=zeros:2
# error: not supported: an object or a method call, in a grid kernel
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'out') ($in, $out) {
    $out->[$x] = 1 + $in->at($x);
    #                ^ error
}
