#!/usr/bin/env perl
# An ordinary sub, which chooses the most valuable load by dynamic programming. `use PerCUDA` and `:Kernel` are
# all that was added: without those two it prints the same.
use strict;
use warnings;
use PerCUDA;

sub knapsack :Kernel {
    my ($capacity, @items) = @_;
    my @best = ([ (0) x ($capacity + 1) ]);
    for my $item (@items) {
        my @row = @{ $best[-1] };
        for my $room ($item->{weight} .. $capacity) {
            my $with = $best[-1][ $room - $item->{weight} ] + $item->{value};
            $row[$room] = $with if $with > $row[$room];
        }
        push @best, \@row;
    }

    my @taken;
    for my $i (reverse 0 .. $#items) {
        next if $best[ $i + 1 ][$capacity] == $best[$i][$capacity];
        unshift @taken, $items[$i];
        $capacity -= $items[$i]{weight};
    }
    return ($best[-1][-1], @taken);
}

my @kit = (
    { name => 'tent',   weight => 2400, value => 90 },
    { name => 'stove',  weight => 900,  value => 45 },
    { name => 'camera', weight => 1300, value => 50 },
    { name => 'rope',   weight => 1700, value => 40 },
    { name => 'water',  weight => 2000, value => 100 },
    { name => 'novel',  weight => 450,  value => 10 },
);
my ($worth, @load) = knapsack(6000, @kit);
print join(', ', map { $_->{name} } @load), " are worth $worth\n";
