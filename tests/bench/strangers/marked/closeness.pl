# Closeness centrality of a social graph, by a breadth-first search from every person.
use strict; use warnings;
use PerCUDA;

sub closeness :Kernel {
    my ($friends) = @_;
    my @score;
    for my $source (0 .. $#$friends) {
        my @dist  = (-1) x @$friends;
        my @queue = ($source);
        $dist[$source] = 0;
        my ($total, $reached) = (0, 0);
        while (@queue) {
            my $u = shift @queue;
            for my $v (@{ $friends->[$u] }) {
                next if $dist[$v] >= 0;
                $dist[$v] = $dist[$u] + 1;
                $total += $dist[$v];
                $reached++;
                push @queue, $v;
            }
        }
        push @score, $total ? $reached / $total : 0;
    }
    return \@score;
}

my $n = shift // 120;
srand 1;
my @friends = map { [] } 1 .. $n;
for (1 .. 3 * $n) {
    my ($p, $q) = (int rand $n, int rand $n);
    push @{ $friends[$p] }, $q;
    push @{ $friends[$q] }, $p;
}
my $score = closeness(\@friends);
my $sum = 0;
$sum += $_ for @$score;
printf "mean %.12g first %.12g\n", $sum / $n, $score->[0];
