# args: in:i=zeros:256 bins:C=[0,0]
# args: in:i=zeros:3 bins:i=[2147483645,0]
# error: does not fit
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'in') ($in, $bins) {
    $bins->[ $in->[$x] ]++;    # <- error
}
