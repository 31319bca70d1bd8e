#!/usr/bin/env perl
# Draws the Mandelbrot set in colour:
#
#   percudac run samples/mandelbrot.pl out:C=zeros:900x1200x3 limit=400 --save out=mandelbrot.png --verbose
use v5.36;
use PerCUDA;

use constant { CENTRE => -0.7, HEIGHT => 2.5 };

# How many steps the point takes to escape, with a fraction that smooths the bands; 0 if it never does.
sub escape_time ($cr, $ci, $limit) {
    my ($zr, $zi) = (0, 0);
    for my $step (1 .. $limit) {
        ($zr, $zi) = ($zr * $zr - $zi * $zi + $cr, 2 * $zr * $zi + $ci);
        my $square = $zr * $zr + $zi * $zi;
        return $step + 4 - log(log $square) / log 2 if $square > 256;
    }
    return 0;
}

# From night blue through white to gold, and round again. The phase picks the channel.
sub shade ($time, $phase) {
    my $wave = 0.5 - 0.5 * cos(0.75 * sqrt($time) + $phase - 1.45);
    return 255 * $wave;
}

# One cell for each pixel: `dim` leaves the three channels out of the grid.
sub mandelbrot :Kernel(size => 'out', dim => 2) ($out, $limit) {
    my $pixel = HEIGHT / @$out;
    my $cr    = CENTRE + $pixel * ($y - $#{ $out->[0] } / 2);
    my $ci    = $pixel * ($x - $#$out / 2);
    my $time  = escape_time($cr, $ci, $limit);
    return if $time == 0;

    $out->[$x][$y][0] = shade($time, 0);
    $out->[$x][$y][1] = shade($time, 0.45);
    $out->[$x][$y][2] = shade($time, 1);
    return;
}
