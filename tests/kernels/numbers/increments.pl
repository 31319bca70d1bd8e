# args: in:i=[0,-1,5,2147483647,-2147483648] out:q=zeros:5x12
# args: in:d=[0.5,-0.5,-1.25,1000000.75] out:d=zeros:4x12
# args: in:q=[9007199254740992,-9007199254740993,9223372036854775800] out:q=zeros:3x12
# ++ and -- before and after, on fractions, past 32 and 53 bits, on elements, in subscripts and on undef.
## no critic (ProhibitAmbiguousNames)
use v5.36;
use PerCUDA;

sub increments :Kernel(size => 'in') ($in, $out) {
    my $row = $out->[$x];
    my $v   = $in->[$x];
    $row->[0] = $v++;
    $row->[1] = ++$v;
    $row->[2] = $v--;
    $v--;
    $row->[3] = --$v;

    $row->[4] = $in->[$x];
    $row->[5] = $row->[4]--;
    $row->[6] = --$row->[4];

    my $next = 7;
    $row->[ $next++ ] = 70;
    $row->[ ++$next ] = 90;
    $row->[ --$next ]++;

    my $count;
    $count++ for 0 .. $x;
    $row->[10] = $count;

    my $left = $x;
    $row->[11] += 100 while $left--;
    $row->[11] += $left;
}
