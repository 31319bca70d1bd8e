# args: in:d=[0.125,0.5,-0.75,0.99] out:d=zeros:4x16
# tolerance: 1e-13
# Math::Trig's functions on real numbers.
use v5.36;
use PerCUDA;
use Math::Trig;

sub circular :Kernel(size => 'in') ($in, $out) {
    my ($v, $row) = ($in->[$x], $out->[$x]);
    $row->[0]  = tan $v;
    $row->[1]  = sec($v) + csc($v);
    $row->[2]  = cot $v;
    $row->[3]  = asin $v;
    $row->[4]  = acos $v;
    $row->[5]  = atan $v;
    $row->[6]  = acot $v;
    $row->[7]  = asec(1 / $v) + 2 * acsc(1 / $v);
    $row->[8]  = sinh($v) + cosh($v);
    $row->[9]  = tanh $v;
    $row->[10] = sech($v) + csch($v);
    $row->[11] = coth $v;
    $row->[12] = asinh $v;
    $row->[13] = acosh 2 + $v;
    $row->[14] = atanh $v;
    $row->[15] = pi / 4 - pi * $v;
}
