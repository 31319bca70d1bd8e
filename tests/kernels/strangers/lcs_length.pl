# args: p=[1,4,2,8,5,7,1,4] q=[4,1,2,5,8,7,4]
use strict;
use warnings;
use List::Util qw/max/;
use PerCUDA;

sub lcs :Kernel {
    my ($p, $q) = @_;
    my @len = map [ (0) x (@$q + 1) ], 0 .. @$p;
    foreach my $i (reverse 0 .. $#{$p}) {
        foreach my $j (reverse 0 .. $#{$q}) {
            $len[$i]->[$j] = $$p[$i] == $$q[$j] ? 1 + $len[$i+1]->[$j+1]
                                                : max($len[$i+1]->[$j], $len[$i]->[$j+1]);
        }
    }
    my @common;
    for (my ($i, $j) = (0, 0); $i < @$p and $j < @$q; ) {
        if    ($$p[$i] == $$q[$j])             { push @common, $$p[$i]; ++$i; ++$j }
        elsif ($len[$i+1][$j] >= $len[$i][$j+1]) { ++$i }
        else                                   { ++$j }
    }
    return $len[0][0], \@common;
}
