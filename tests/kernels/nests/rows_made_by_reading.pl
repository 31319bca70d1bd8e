# args: w=[[1.5,2.5,0.5],[3.5,0.25,1.5],[2.5,4.5,0.75]]
# Reading `$best[3][$j]` makes that row, though nothing is ever stored in it.
use v5.36;
use PerCUDA;
use List::Util qw(max);

sub rows_made_by_reading :Kernel ($w) {
    my @best;
    for my $i (reverse 0 .. $#$w) {
        for my $j (reverse 0 .. $#$w) {
            $best[$i][$j] = $w->[$i][$j] + max($best[ $i + 1 ][$j] // 0, $best[$i][ $j + 1 ] // 0);
        }
    }
    return \@best;
}
