# args: 500
use strict;
use warnings;
use List::Util qw(sum);
use PerCUDA;

sub is_happy {
    my $n = shift;
    $n = sum map { $_ * $_ } split //, $n while $n != 1 && $n != 4;
    $n == 1;
}

sub narcissistic {
    my $n = shift;
    my $k = length $n;
    $n == sum map $_ ** $k, split '', $n;
}

sub puzzles :Kernel {
    my $limit = shift;
    my @happy = (grep is_happy($_), 1 .. $limit)[0 .. 7];
    return \@happy, [ grep { narcissistic $_ } 10 .. $limit ];
}
