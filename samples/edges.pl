#!/usr/bin/env perl
# Finds the edges in a picture that PDL holds, by Sobel's filter.
#
#   edges.pl OUTPUT.pgm [INPUT.pgm]      With no input, the picture is a disc.

use v5.36;
use List::Util qw(max min);
use PDL::Lite;
use PDL::IO::Pnm ();
use PerCUDA;

# Past the border, the nearest pixel is repeated.
sub pixel ($image, $row, $column) {
    return $image->[ max(0, min($row, $#$image)) ][ max(0, min($column, $image->[0]->$#*)) ];
}

sub sobel :Kernel(size => 'image') ($image, $edges) {
    my ($across, $down) = (0, 0);
    for my $side (-1 .. 1) {
        my $weight = 2 - abs $side;
        $across += $weight * (pixel($image, $x + $side, $y + 1) - pixel($image, $x + $side, $y - 1));
        $down   += $weight * (pixel($image, $x + 1,     $y + $side) - pixel($image, $x - 1, $y + $side));
    }
    $edges->[$x][$y] = min(255, sqrt($across**2 + $down**2));
}

my ($output, $input) = @ARGV or die "usage: $0 OUTPUT.pgm [INPUT.pgm]\n";
my $image = defined $input ? PDL->rpnm($input) : (PDL->zeroes(256, 256)->rvals < 80)->byte * 200;
$image->ndims == 2 or die "$input is not a grey picture\n";

sobel($image, PDL->zeroes(PDL::byte(), $image->dims))->wpnm($output, 'PGM', 1);
say "wrote $output with the ", PerCUDA::runner(\&sobel)->engine, ' engine';
