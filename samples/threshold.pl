#!/usr/bin/env perl
# Turns a colour picture grey, and then black and white:
#
#   percudac run samples/threshold.pl picture=photo.jpg level=128 --save return=threshold.png
#   percudac explain samples/threshold.pl picture=photo.jpg level=128
use v5.36;
use PerCUDA;

sub threshold :Kernel ($picture, $level) {
    my @shade;
    for my $row (0 .. $#$picture) {
        for my $column (0 .. $#{ $picture->[0] }) {
            my $pixel = $picture->[$row][$column];
            $shade[$row][$column] = int(0.299 * $pixel->[0] + 0.587 * $pixel->[1] + 0.114 * $pixel->[2]);
        }
    }
    for my $line (@shade) {
        $_ = $_ > $level ? 255 : 0 for @$line;
    }
    return \@shade;
}
