# args: n=37 width=5
# args: n=37 width=0
# Each trip makes a row, and keeps it or only works in it. A row that is kept twice is still one row.
use v5.36;
use PerCUDA;
use List::Util 'sum0';

sub new_rows :Kernel ($n, $width) {
    my (@pairs, @table, @totals, @twice);
    for my $i (1 .. $n) {    # <- parallel
        push @pairs, [ $i, $i / 2 ] if $i % 3;
    }
    for my $i (0 .. $n - 1) {    # <- parallel
        my @row;
        $row[$_] = $i * $_ for 0 .. $width - 1;
        $table[$i] = \@row;
    }
    for my $i (0 .. $n - 1) {    # <- parallel
        my @work = (1, map { $_ + $i } @{ $table[$i] });
        $work[$_] *= $work[ $_ - 1 ] for 1 .. $#work;
        $totals[$i] = sum0 @work;
    }
    for my $i (1 .. $n) {    # <- serial
        my $row = [$i];
        push @twice, $row, $row;
    }
    $twice[0][0] = -1;
    return (\@pairs, \@table, \@totals, $twice[1][0]);
}
