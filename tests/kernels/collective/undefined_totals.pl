# args: in:i=iota:3001 totals=[null,null,4] sparse=[null,null,null,null,2]
# An element that is undef becomes defined only if a cell updates it.
use v5.36;
use PerCUDA;

sub tally :Kernel(size => 'in') ($in, $totals, $sparse) {
    $totals->[0] += $in->[$x] if $x % 1000 == 999;
    $totals->[1]++            if $in->[$x] < 0;
    $totals->[2]--;
    $sparse->[ $x * $x % 5 ]++;
}
