# args: in:d=[0.5,1.5,2.5,-0.5,-2.5,2.4999,-7.75,1e15,0.49999999999999994] out:d=zeros:9x8
# args: in:i=[7,-7,0] out:d=zeros:3x8
# POSIX's ways to round, at the ties.
use v5.36;
use PerCUDA;
use POSIX qw(ceil floor lrint lround nearbyint rint round trunc);

sub roundings :Kernel(size => 'in') ($in, $out) {
    my ($v, $row) = ($in->[$x], $out->[$x]);
    $row->[0] = floor $v;
    $row->[1] = ceil -$v;
    $row->[2] = round $v;
    $row->[3] = trunc $v;
    $row->[4] = rint $v;
    $row->[5] = nearbyint $v;
    $row->[6] = lrint $v;
    $row->[7] = lround abs $v;
}
