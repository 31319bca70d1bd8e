# args: in:i=iota:5003 bins:C=zeros:3
# args: in:i=iota:5003 bins:I=[0,4294967000,0]
# error: does not fit
use v5.36;
use PerCUDA;

sub count :Kernel(size => 'in') ($in, $bins) {
    $bins->[ $in->[$x] % 3 ]++;    # <- error
}
