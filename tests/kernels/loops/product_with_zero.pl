# args: count=80 factor=1
# args: count=80 factor=4294967296
# Perl's product is infinite before it meets the zero, and then NaN.
use v5.36;
use PerCUDA;

sub product_with_zero :Kernel ($count, $factor) {
    my $product = 1;
    $product *= $_ == $count ? 0 : $factor for 1 .. $count;    # <- parallel
    return $product;
}
