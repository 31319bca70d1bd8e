# args: in:i=iota:70001 totals:d=[0.1,0,1] single:f=[0.1] untyped=[null]
# args: in:f=[0.1,0.7,3] totals:d=[0,0,1] single:f=[16777216] untyped=[0.5]
# Sums and a product that round at each step, some under conditions and some with two terms for each cell.
use v5.36;
use PerCUDA;

sub ordered :Kernel(size => 'in') ($in, $totals, $single, $untyped) {
    my $v = $in->[$x];
    $totals->[0] += 1 / ($v + 1);
    $totals->[0] -= $v / 3e9 if $x % 3;
    $totals->[1] += $x % 2 ? $v / 7 : -$v / 7;
    $single->[0] += $v / 3;
    return if $x % 5 == 1;
    $totals->[2]  *= 1 + 1 / ($v + 3);
    $untyped->[0] += sqrt $v;
}
