# args: in:i=iota:7x13x37 out:q=zeros:7x13x37 totals:q=zeros:2x2 row=1 sum:d=[0.5]
# args: in:i=iota:701x2x3 out:q=zeros:701x2x3 totals:q=zeros:2x2 row=-2 sum:d=[0]
# args: in:i=iota:1x2x2051 out:q=zeros:1x2x2051 totals:q=zeros:1x2 row=0 sum:d=[0]
# Reductions over three axes, inside an inner loop and beside a store. An element that no cell updates need not exist.
use v5.36;
use PerCUDA;

sub nests :Kernel(size => 'in') ($in, $out, $totals, $row, $sum) {
    my $v = $in->[$x][$y][$z];
    for my $k (0 .. $v % 40) {
        next if $k % 3 == $y;
        $totals->[$row][0] += $k * $z - $x;
        $sum->[0] += $k / 8;
    }
    $totals->[$row][1]++;
    $totals->[ $row + 9 ][0]++ if $v < 0;
    $out->[$x][$y][$z] = $v * 2;
}
