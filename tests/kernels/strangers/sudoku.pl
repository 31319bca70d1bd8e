# args: "530070000600195000098000060800060003400803001700020006060000280000419005000080079"
use strict;
use integer;
use PerCUDA;

sub solve {
    my $grid = shift;
    CELL: for my $i (0 .. 80) {
        next CELL if $grid->[$i];
        my $seen = 0;
        my ($r, $c) = ($i / 9, $i % 9);
        $seen |= 1 << $grid->[$r*9 + $_] | 1 << $grid->[$_*9 + $c]
               | 1 << $grid->[($r/3*3 + $_/3) * 9 + $c/3*3 + $_%3] for 0 .. 8;
        foreach (grep !($seen >> $_ & 1), 1 .. 9) {
            $grid->[$i] = $_;
            return 1 if solve($grid);
        }
        return $grid->[$i] = 0;
    }
    1
}

sub sudoku :Kernel {
    my @cells = split '', shift;
    solve(\@cells) or die "no solution";
    map { $_ + 0 } @cells;
}
