# args: board=[[0,1,0,0,0],[0,0,1,0,0],[1,1,1,0,0],[0,0,0,0,0],[0,0,0,0,0]] generations=6
use strict;
use warnings;
use PerCUDA;

sub life :Kernel {
    my ($board, $generations) = @_;
    my ($h, $w) = (0 + @$board, 0 + @{ $$board[0] });
    while ($generations-- > 0) {
        my $new;
        for my $y (0 .. $h - 1) {
            for my $x (0 .. $w - 1) {
                my $n = -$board->[$y][$x];
                for my $dy (-1, 0, 1) { $n += $board->[ ($y + $dy) % $h ][ ($x + $_) % $w ] for -1 .. 1 }
                $new->[$y][$x] = $n == 3 || $n == 2 && $board->[$y][$x] ? 1 : 0;
            }
        }
        @$board = @$new;
    }
    return $board;
}
