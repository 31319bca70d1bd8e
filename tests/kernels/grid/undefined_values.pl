# args: in:i=[0,3,-2] out:d=zeros:3x10
# Where perl says nothing about undef, nor does a kernel.
use v5.36;
use PerCUDA;

sub quiet :Kernel(size => 'in') ($in, $out) {
    my ($v, $row) = ($in->[$x], $out->[$x]);
    my ($sum, $difference, $down, $bits, $either, $both, $default, $best);
    $sum        += $v;
    $difference -= $v;
    $down--;
    $bits |= 6;
    $either  ||= $v;
    $both    &&= $v;
    $default //= $v;
    ($row->[0], $row->[1], $row->[2], $row->[3], $row->[4]) = ($sum, $difference, $down, $bits, $either);
    $row->[5] = defined $both ? 1 : !$both + 1;
    $row->[6] = $default;
    for my $item (4, $v, 1) { $best = $item if !defined $best || $item < $best }
    $row->[7] = $best;
    undef $best if $v;
    $row->[8] = $best // 0.5;
    my $fresh;
    $row->[9] = $fresh++;
}
