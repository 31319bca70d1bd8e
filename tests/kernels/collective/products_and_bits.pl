# args: in:i=iota:5003 product:d=[3] wrapped:q=[5] any:Q=[1024] all:I=[4294967295] odd:C=[1] untyped=[-1,0]
# args: in:i=[9] product:d=[3] wrapped:q=[5] any:q=[0] all:q=[255] odd:i=[1] untyped=[-1,0]
use v5.36;
use PerCUDA;

sub combine :Kernel(size => 'in') ($in, $product, $wrapped, $any, $all, $odd, $untyped) {
    my $v = $in->[$x];
    $product->[0] *= $v % 1000 == 9 ? -1.5 : 1;
    { use integer; $wrapped->[0] *= 2 * $v + 1 }
    $any->[0] |= 1 << $v % 9 * 7;
    $all->[0] &= ~(1 << $v % 5);
    $odd->[0] ^= $v % 251;
    $untyped->[0] |= 0 if $v == 4000;
    $untyped->[1] ^= $v << 51;
}
