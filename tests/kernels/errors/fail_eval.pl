# args: in:d=[1,0] out:d=zeros:2
# error: not supported: `eval` in a grid kernel
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'out') ($in, $out) {
    $out->[$x] = eval { 1 / $in->[$x] } // 0;
    #            ^ error
}
