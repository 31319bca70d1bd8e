# args: in:i=iota:20011 totals:i=[3,0]
# Each store truncates towards zero, so the order of the cells shows.
use v5.36;
use PerCUDA;

sub truncated :Kernel(size => 'in') ($in, $totals) {
    $totals->[ $x % 2 ] += ($in->[$x] * 7 % 11 - 5) * 0.75;
}
