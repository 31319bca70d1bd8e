# args: n=3000
# srand repeats a sequence; rand keeps to its range, takes 0 for 1, and is even.
use v5.36;
use PerCUDA;
use List::Util qw(all sum);

sub properties :Kernel ($n) {
    my @runs;
    for my $seed (5, 5, 6) {
        srand $seed;
        push @runs, [ rand, rand ];
    }
    my @draws = map { rand 0 } 1 .. $n;
    my @below = map { rand(-2) } 1 .. $n;
    return (
        $runs[0][1] == $runs[1][1], $runs[0][0] != $runs[0][1], $runs[0][0] != $runs[2][0],
        (all { 0 <= $_ < 1 } @draws), (all { -2 < $_ <= 0 } @below), abs(sum(@draws) / $n - 0.5) < 0.05,
    );
}
