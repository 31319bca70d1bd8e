# args: 100
# args: 1
use strict;
use PerCUDA;

sub primes_upto :Kernel {
    my $max = shift;
    my @composite;
    my @primes;
    for (my $i = 2; $i <= $max; $i++) {
        next if $composite[$i];
        push(@primes, $i);
        for (my $j = $i*$i; $j <= $max; $j += $i) { $composite[$j] = 1; }
    }
    return @primes;
}
