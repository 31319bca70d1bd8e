# args: 300
use strict;
use warnings;
use PerCUDA;

sub hailstone {
    my ($n) = @_;
    my @sequence = ($n);
    push @sequence, $n = $n & 1 ? 3 * $n + 1 : $n / 2 while $n > 1;
    return @sequence;
}

sub longest :Kernel {
    my ($max, $which) = (0) x 2;
    for my $n (1 .. shift) {
        my $length = () = hailstone($n);
        ($max, $which) = ($length, $n) if $length > $max;
    }
    return { start => $which, length => $max };
}
