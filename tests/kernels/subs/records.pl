# args: starts=[[0,4,1.5,0],[2,1,-0.5,3],[7,0.5,0,-2]] steps=12
# Hashes with constant keys serve as records inside the kernel: in an array, through a helper, and by name.
## no critic (ProhibitNegativeExpressionsInUnlessAndUntilConditions)
use v5.36;
use PerCUDA;

sub advance ($p, $dt) {
    $p->{vy} -= 8 * $dt;
    $p->{x}  += $p->{vx} * $dt;
    $p->{y}  += $p->{vy} * $dt;
    if ($p->{y} < 0) {
        $p->{y}  = -$p->{y};
        $p->{vy} = -$p->{vy} / 2;
        $p->{bounces}++;
    }
    return;
}

sub bounce :Kernel ($starts, $steps) {
    my @balls = map { +{ x => $_->[0], y => $_->[1], vx => $_->[2], vy => $_->[3], bounces => 0 } } @$starts;
    my %peak  = (height => 0, step => -1);
    for my $step (1 .. $steps) {
        for my $ball (@balls) {
            advance($ball, 0.125);
            next unless $ball->{bounces} && $ball->{y} > $peak{height};
            $peak{height} = $ball->{y};
            $peak{step}   = $step;
        }
    }
    return ([map { [$_->{x}, $_->{y}, $_->{bounces}] } @balls], $peak{height}, $peak{step}, $balls[0]{vy});
}
