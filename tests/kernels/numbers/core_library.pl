# args: in:d=[0.001,0.25,-3,700,710] out:d=zeros:5x6
# tolerance: 1e-14
# Perl's own functions, on an operand or on `$_`.
use v5.36;
use PerCUDA;

sub library :Kernel(size => 'in') ($in, $out) {
    my ($v, $row) = ($in->[$x], $out->[$x]);
    $row->[0] = sin($v) + cos $v;
    $row->[1] = exp $v;
    $row->[2] = log abs $v;
    $row->[3] = atan2($v, -1) + atan2 0, 0;
    $row->[4] += sqrt for 1 .. $x;
    $row->[5] += abs() + int for -2.5, $v;
}
