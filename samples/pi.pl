#!/usr/bin/env perl
# Estimates pi from the share of random points in a square that fall in its quarter circle.
#
#   pi.pl [POINTS]
use v5.36;
use PerCUDA;

sub estimate_pi :Kernel ($points) {
    my $inside = 0;
    for (1 .. $points) {
        my ($across, $up) = (rand, rand);
        $inside++ if $across**2 + $up**2 < 1;
    }
    return 4 * $inside / $points;
}

my $count = shift // 100_000_000;
printf "pi is about %.5f, by the %s engine\n", estimate_pi($count), PerCUDA::runner(\&estimate_pi)->engine;
