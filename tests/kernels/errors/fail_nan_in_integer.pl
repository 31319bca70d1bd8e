# args: in:d=[1,1e308] out:i=zeros:2
# args: in:d=[1,1e308] out:Q=zeros:2
# error: does not fit
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'in') ($in, $out) {
    my $large = $in->[$x] * 10;
    $out->[$x] = $large - $large;    # <- error
}
