#!/usr/bin/env perl
# A matrix product through the interface of papix's 2013 article: the kernel is text, and a runner calls it.
# Add `engine => 'gpu'` to insist on a GPU.

use v5.36;
use PerCUDA;

my $kernel_body = <<'PERL';
my $sum = 0;
for my $k (0 .. $N - 1) {
    $sum += $array1->[$x][$k] * $array2->[$k][$y];
}
$array3->[$x][$y] = $sum;
PERL

my $runner = PerCUDA->new(
    dim      => 2,
    size     => 'array1',
    argument => [ array1 => 'f', array2 => 'f', array3 => 'f', N => 'i' ],
    retval   => ['array3'],
    source   => $kernel_body,
);

# [] takes the shape of the grid, and N is its first extent.
my $matrix  = [ [ 1, 2, 3 ], [ 4, 5, 6 ], [ 7, 8, 9 ] ];
my $product = $runner->run($matrix, $matrix, []);
say "@$_" for @$product;
