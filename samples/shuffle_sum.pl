#!/usr/bin/env perl
# A sum in three steps: each warp adds its values by shuffles, the first warp of each block adds the warps' sums,
# and one thread adds the block's to the total.

use v5.36;
use PerCUDA ':block';

# Lane 0 gets the sum of the first $lanes.
sub warp_sum ($value, $lanes) {
    for (my $distance = $lanes >> 1; $distance > 0; $distance >>= 1) {
        $value += shuffle_down($value, $distance);
    }
    return $value;
}

sub shuffle_sum :Kernel(size => 'values', block => [256]) ($values, $total) {
    my @of_warp :Shared(8);
    my $value = $values->[$x] // 0;
    my $sum   = warp_sum($value, 32);
    $of_warp[ thread_index(0) >> 5 ] = $sum if lane() == 0;
    sync_threads();
    return if thread_index(0) >= 32;
    $sum = warp_sum(lane() < 8 ? $of_warp[ lane() ] : 0, 8);
    atomic_add($total->[0], $sum) if lane() == 0;
}

my $count = shift // 1000;
say "1 to $count add up to ", shuffle_sum([ 1 .. $count ], [0])->[0];
