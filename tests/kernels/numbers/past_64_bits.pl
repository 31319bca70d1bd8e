# args: in:i=[3,25] out:d=zeros:2x2
# A factorial that leaves 64 bits goes on in floating point; it never wraps.
use v5.36;
use PerCUDA;

sub factorials :Kernel(size => 'in') ($in, $out) {
    my $product = 1;
    $product *= $_ for 1 .. $in->[$x];
    $out->[$x][0] = $product;
}
