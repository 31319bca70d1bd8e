# args: terms=iota:3000 totals=[0.1,0.5]
# The second total passes 2**53, so both are held in boxes. The first rounds at each step.
use v5.36;
use PerCUDA;

sub totals :Kernel(size => 'terms') ($terms, $totals) {
    $totals->[0] += $terms->[$x] / 7;
    $totals->[1] += $terms->[$x] * 9_007_199_254_740_993;
    return;
}
