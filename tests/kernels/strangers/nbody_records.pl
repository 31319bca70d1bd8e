# args: bodies=[{"pos":[0,0,0],"vel":[0,0,0],"mass":39.5},{"pos":[4.8,-1.2,-0.1],"vel":[0.6,2.8,-0.02],"mass":0.04},{"pos":[8.3,4.1,-0.4],"vel":[-1,1.8,0.01],"mass":0.011}] steps=20
use strict;
use warnings;
use PerCUDA;

use constant DT => 0.01;

sub advance :Kernel {
    my ($bodies, $steps) = @_;
    while ($steps--) {
        my @rest = @$bodies;
        while (my $one = shift @rest) {
            foreach my $other (@rest) {
                my @d = map { $one->{pos}[$_] - $other->{pos}[$_] } 0 .. 2;
                my $r2 = $d[0]*$d[0] + $d[1]*$d[1] + $d[2]*$d[2];
                my $mag = DT / ($r2 * sqrt($r2));
                for my $k (0 .. 2) {
                    $one->{vel}->[$k]   -= $d[$k] * $other->{mass} * $mag;
                    $other->{vel}->[$k] += $d[$k] * $one->{mass} * $mag;
                }
            }
        }
        for my $body (@$bodies) {
            $body->{pos}[$_] += DT * $body->{vel}[$_] for 0 .. 2;
        }
    }
    return;
}
