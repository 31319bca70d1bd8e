# args: u:d=iota:12x40 v:d=zeros:12x40 steps=7
# args: u:d=iota:12x40 v:d=zeros:12x40 steps=0
# Loops of steps: with buffers that trade places, an early end, and three lists that go round.
use v5.36;
use PerCUDA;

sub time_steps :Kernel ($u, $v, $steps) {
    my ($moved, $done) = (0, 0);
    for my $step (1 .. $steps) {    # <- serial
        $moved = 0;
        for (my $i = 1; $i < @$u; $i++) {    # <- parallel
            for (my $j = 0; $j < @{ $u->[0] }; $j++) {    # <- parallel
                $v->[$i][$j] = ($u->[ $i - 1 ][$j] + $u->[$i][$j]) / 2 + $step;
                $moved++ if $v->[$i][$j] > $u->[$i][$j];
            }
        }
        ($u, $v) = ($v, $u);
        $done = $step;
        last if $step > 4 && $moved;
    }
    my ($old, $now, $next) = ([ (0) x 50 ], [ map { $_ % 7 } 1 .. 50 ], [ (0) x 50 ]);
    for (1 .. $steps) {    # <- serial
        $next->[$_] = $now->[ $_ - 1 ] + $now->[ $_ + 1 ] - $old->[$_] / 2 for 1 .. 48;    # <- parallel
        ($old, $now, $next) = ($now, $next, $old);
    }
    return ($moved, $done, $u->[5][5], $old, $now);
}
