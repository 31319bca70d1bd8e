# args: "ATGCGCGATTAGGCNNATcgcgTA" 8
use strict;
use warnings;
use PerCUDA;

sub gc_windows :Kernel {
    my ($dna, $width) = @_;
    $width ||= 100;
    my @gc;
    for (my $pos = 0; $pos + $width <= length $dna; $pos += $width / 2) {
        my $window = substr $dna, $pos, $width;
        my $count = ($window =~ tr/GCgc//);
        push @gc, 100 * $count / ($width - ($window =~ tr/ACGTacgt//c));
    }
    return @gc;
}
