#!/usr/bin/env perl
# Enlarges a picture. On a GPU the texture unit blends the four nearest pixels, and the result goes to a surface.

use v5.36;
use PerCUDA ':texture';

sub resize :Kernel(size => 'large', memory => [small => 'linear clamped texture', large => 'surface']) ($small, $large) {

    # A pixel's centre is at its subscripts, so its edges are half a pixel away.
    my $row    = ($x + 0.5) * @$small / @$large - 0.5;
    my $column = ($y + 0.5) * $small->[0]->@* / $large->[0]->@* - 0.5;
    $large->[$x][$y] = texture($small, $row, $column) + 0.5;
}

my $small = PerCUDA::array([ [ 0, 64, 0 ], [ 128, 192, 240 ] ], type => 'C');
my $large = resize($small, PerCUDA::zeros([ 4, 6 ], type => 'C'));
say join q{ }, map { sprintf '%3d', $_ } @$_ for $large->to_perl->@*;
