# args: maze=["S..#....",".#.#.##.",".#...#..",".####.#.","......#E"]
use strict;
use warnings;
use PerCUDA;

my @DIRS = ([0, 1], [1, 0], [0, -1], [-1, 0]);

sub shortest :Kernel {
    my $maze = shift;
    my @grid = map { [ split // ] } @$maze;
    my @todo = ([ 0, index($maze->[0], 'S'), 0 ]);
    my @seen;
    while (defined(my $here = shift @todo)) {
        my ($r, $c, $steps) = @$here;
        next if $r < 0 or $c < 0 or !defined $grid[$r] or !exists $grid[$r][$c];
        next if $grid[$r][$c] eq '#' or $seen[$r][$c]++;
        return $steps if $grid[$r][$c] eq 'E';
        push @todo, map [ $r + $$_[0], $c + $$_[1], $steps + 1 ], @DIRS;
    }
    return -1;
}
