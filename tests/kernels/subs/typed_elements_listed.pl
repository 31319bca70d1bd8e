# args: v=[3,1,2]
# args: v:i=[3,1,2]
# args: v:d=[3,1,2]
# Perl reaches a typed array through a tie, so a list keeps the value that `sort`, `grep` or `max` has fetched.
use v5.36;
use PerCUDA;
use List::Util qw(first max);

sub sums :Kernel ($v) {
    my ($sorted, $kept) = (0, 0);
    for my $item (sort { $a <=> $b } @$v) {
        $sorted += $item;
        $v->[0] = 4;
    }
    for my $item (grep { $_ > 0 } @$v) {
        $kept += $item;
        $v->[2] = 5;
    }
    return $sorted, $kept, max(@$v) + ($v->[2] = 7), (first { $_ > 4 } @$v) + ($v->[2] = 9);
}
