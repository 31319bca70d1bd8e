# args: in:i=[1,5,-2] out:q=zeros:3x8
# An operand that is a variable is read when its operator runs, after the other operand's effects.
use v5.36;
use PerCUDA;

sub order :Kernel(size => 'in') ($in, $out) {
    my $row = $out->[$x];
    my $v   = $in->[$x];
    $row->[0] = $v + ($v = 10);
    $row->[1] = ($v + 0) + ($v = 20);
    $row->[2] = $v++ + $v;
    $row->[3] = $v + $v++;
    $row->[4] = ++$v * ++$v;
    my $i = 5;
    $row->[$i] = $i++ * 100;
    $v += $v += 2;
    $row->[7] = $v;
}
