# args: in:i=[0,1,0] bins:i=[0,0] out:i=zeros:3
# error: race
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'in') ($in, $bins, $out) {
    $bins->[ $in->[$x] ] += 1;             # <- error
    $out->[$x] = $bins->[ $in->[$x] ];    # <- error
}
