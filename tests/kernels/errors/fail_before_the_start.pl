# args: in:d=[1,2,3] out:d=zeros:3
# error: out of range
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'in') ($in, $out) {
    $out->[$x] = $in->[ -2 - $x ] + 1;    # <- error
}
