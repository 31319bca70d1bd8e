# args: in:d=[1,2,3] out:d=zeros:1
# error: race
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'in') ($in, $out) {
    $out->[0] = $in->[$x];    # <- error
}
