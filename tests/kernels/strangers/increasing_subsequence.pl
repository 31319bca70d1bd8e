# args: 0 8 4 12 2 10 6 14 1 9 5 13 3 11 7 15
use strict;
use PerCUDA;

sub lis :Kernel {
    my @tops;
    foreach my $card (@_) {
        my ($low, $high) = (-1, scalar @tops);
        while ($high - $low > 1) {
            my $mid = ($low + $high) >> 1;
            ($tops[$mid]{val} >= $card ? $high : $low) = $mid;
        }
        my $node = { val => $card };
        $node->{back} = $tops[$high-1] if $high;
        $tops[$high] = $node;
    }
    my @r;
    for (my $node = $tops[-1]; $node; $node = $node->{back}) {
        unshift @r, $node->{val};
    }
    return @r;
}
