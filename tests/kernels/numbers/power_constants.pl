# args: in:q=[3,-4,0,9223372036854775807] out=zeros:4x8
# Past 2**53 a power is a double in perl unless it was multiplied out, so `2**61 - 1` is 2**61. As a modulus
# or a mask such a constant is still the integer that it equals.
use v5.36;
use PerCUDA;

sub powers :Kernel(size => 'in') ($in, $out) {
    my ($v, $row) = ($in->[$x], $out->[$x]);
    $row->[0] = 2**63 + $v > 9_223_372_036_854_775_807;
    $row->[1] = $v % (2**61 - 1);
    $row->[2] = $v & (2**64 - 1);
    $row->[3] = $v ^ 2**63;
    $row->[4] = (3**32 + 1) % 1000;
    $row->[5] = (10**18 + 1) % 1000;
    $row->[6] = 255**8 - $x;
    $row->[7] = int(1e18) + 1 + $x;
}
