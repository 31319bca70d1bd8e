# args: terms=iota:300 greatest=[0.25]
# The terms pass 2**53, so the fraction that they replace is held in a box.
use v5.36;
use List::Util qw(max);
use PerCUDA;

sub greatest :Kernel(size => 'terms') ($terms, $greatest) {
    $greatest->[0] = max($greatest->[0], $terms->[$x] * 9_007_199_254_740_993);
    return;
}
