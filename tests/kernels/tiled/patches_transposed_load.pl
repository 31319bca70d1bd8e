# args: in:f=iota:68x44 out:f=zeros:44x68
# args: in:s=iota:67x41 out:d=zeros:41x67
use v5.36;
use PerCUDA;

sub transposed_load :Kernel(size => 'out') ($in, $out) {
    $out->[$x][$y] = $in->[$y][$x];
}
