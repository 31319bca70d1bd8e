#!/usr/bin/env perl
# Lets a hot square cool in a plate whose rim is held at zero, and draws the result:
#
#   percudac run samples/diffusion.pl width=400 steps=4000 --save return=diffusion.png --verbose
use v5.36;
use List::Util qw(max min);
use PerCUDA;

sub plate ($width) {
    return [ map { [ (0) x $width ] } 1 .. $width ];
}

# Each channel rises over a third of the range, which goes from black through red and yellow to white.
sub channel ($heat, $third) {
    return int(255 * max(0, min(1, 3 * $heat - $third)));
}

sub diffuse :Kernel ($width, $steps) {
    my ($now, $next) = (plate($width), plate($width));
    for my $i (int($width / 4) .. int($width / 2)) {
        $now->[$i][$_] = 1 for int($width / 4) .. int($width / 2);
    }

    # The steps are serial, but the cells of each are independent.
    for (1 .. $steps) {
        for my $i (1 .. $width - 2) {
            for my $j (1 .. $width - 2) {
                my $around = $now->[ $i - 1 ][$j] + $now->[ $i + 1 ][$j] + $now->[$i][ $j - 1 ] + $now->[$i][ $j + 1 ];
                $next->[$i][$j] = 0.2 * ($now->[$i][$j] + $around);
            }
        }
        ($now, $next) = ($next, $now);
    }

    my @picture;
    for my $i (0 .. $width - 1) {
        for my $j (0 .. $width - 1) {
            $picture[$i][$j][$_] = channel($now->[$i][$j], $_) for 0 .. 2;
        }
    }
    return \@picture;
}
