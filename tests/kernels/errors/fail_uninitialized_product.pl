# args: out:d=zeros:3
# error: uninitialized
# Perl forgives `+=` on undef, but not `*=`.
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'out') ($out) {
    my $product;
    $product *= $_ for 1 .. 3;    # <- error
    $out->[$x] = $product;
}
