# The likeliest path through a hidden Markov model. The scores are logarithms, so they add.
# args: move:d=random:7x7 emit:d=random:9x7 score:d=zeros:9x7 from:i=zeros:9x7 path:i=zeros:9
# bench: move:d=random:600x600 emit:d=random:1000x600 score:d=zeros:1000x600 from:i=zeros:1000x600 path:i=zeros:1000
use v5.36;
use PerCUDA;

sub viterbi :Kernel ($move, $emit, $score, $from, $path) {
    my $states = @$move;
    $score->[0][$_] = $emit->[0][$_] for 0 .. $states - 1;
    for my $t (1 .. $#$emit) {
        for my $s (0 .. $states - 1) {
            my ($best, $where) = (-1e300, 0);
            for my $p (0 .. $states - 1) {
                my $try = $score->[ $t - 1 ][$p] + $move->[$p][$s];
                if ($try > $best) {
                    $best  = $try;
                    $where = $p;
                }
            }
            $score->[$t][$s] = $best + $emit->[$t][$s];
            $from->[$t][$s]  = $where;
        }
    }

    my $state = 0;
    for my $s (1 .. $states - 1) {
        $state = $s if $score->[-1][$s] > $score->[-1][$state];
    }
    for my $t (reverse 0 .. $#$emit) {
        $path->[$t] = $state;
        $state = $from->[$t][$state];
    }
    return;
}
