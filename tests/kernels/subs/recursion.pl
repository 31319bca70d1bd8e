# args: v=[38,27,43,3,9,82,10,3,55,-4,17] amount=30
# args: v=[1] amount=0
# Helpers call themselves: one returns a number, the other an array and a count.
## no critic (ProhibitAmbiguousNames)
use strict;
use warnings;
use PerCUDA;

sub partitions {
    my ($amount, $largest) = @_;
    return 1 if $amount == 0;
    return 0 if $amount < 0 or $largest == 0;
    return partitions($amount - $largest, $largest) + partitions($amount, $largest - 1);
}

sub sort_and_count {
    my @items = @_;
    return (\@items, 0) if @items < 2;
    my $half = int(@items / 2);
    my ($left,  $in_left)  = sort_and_count(@items[0 .. $half - 1]);
    my ($right, $in_right) = sort_and_count(@items[$half .. $#items]);
    my $inversions = $in_left + $in_right;
    my @merged;
    while (@$left && @$right) {
        if ($right->[0] < $left->[0]) {
            $inversions += @$left;
            push @merged, shift @$right;
        }
        else {
            push @merged, shift @$left;
        }
    }
    return ([@merged, @$left, @$right], $inversions);
}

sub recursive :Kernel {
    my ($v, $amount) = @_;
    return (sort_and_count(@$v), partitions($amount, 6));
}
