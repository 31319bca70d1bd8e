# args: in=[1,null,2] out=[]
# error: uninitialized
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'in') ($in, $out) {
    $out->[$x] = $in->[$x] < 2;    # <- error
}
