#!/usr/bin/env perl
# A matrix product, tiled by hand: a block loads a square of each matrix into shared memory, and each of its
# threads then uses a row of one square and a column of the other.

use v5.36;
use List::Util qw(sum);
use PerCUDA ':block';

sub tiled_product :Kernel(size => 'product', block => [16, 16]) ($p, $q, $product) {
    my @p_tile :Shared(16, 16);
    my @q_tile :Shared(16, 16);
    my ($row, $column) = (thread_index(0), thread_index(1));
    my $sum = 0.0;
    for my $tile (0 .. int((@$q + 15) / 16) - 1) {
        my ($across, $down) = (16 * $tile + $column, 16 * $tile + $row);

        # Past the edges there are zeros. Spare threads load too, as they must come to each barrier.
        $p_tile[$row][$column] = $x < @$p    ? $p->[$x][$across] // 0 : 0;
        $q_tile[$row][$column] = $down < @$q ? $q->[$down][$y]   // 0 : 0;
        sync_threads();
        $sum += $p_tile[$row][$_] * $q_tile[$_][$column] for 0 .. 15;
        sync_threads();
    }
    $product->[$x][$y] = $sum if $x < @$product && $y < $product->[0]->@*;
}

my ($rows, $inner, $columns) = (20, 35, 18);
my $p = PerCUDA::iota([ $rows,  $inner ],   type => 'f');
my $q = PerCUDA::iota([ $inner, $columns ], type => 'f');

my $product = tiled_product($p, $q, PerCUDA::zeros([ $rows, $columns ], type => 'f'))->to_perl;
say "the corners are @{$product->[0]}[0, -1] @{$product->[-1]}[0, -1]";
say 'the sum is ', sum map { @$_ } @$product;
