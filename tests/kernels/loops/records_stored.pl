# args: bodies=[{"name":"a","at":1.5,"mass":2},{"name":"b","at":-1,"mass":0.5},{"name":"c","at":4,"mass":1,"pull":9}]
use v5.36;
use PerCUDA;

sub pull :Kernel ($bodies) {
    for my $body (@$bodies) {    # <- parallel
        my ($sum, $near) = (0, 0);
        for my $other (@$bodies) {
            next if $other == $body;
            $sum += $other->{mass} / ($other->{at} - $body->{at});
            $near++ if abs($other->{at} - $body->{at}) < 3;
        }
        @$body{qw(pull near)} = ($sum, $near);
    }
    my @twice = (@$bodies, $bodies->[0]);
    for my $body (@twice) {
        $body->{at} += $body->{pull} / 2 if $body != $bodies->[1];
    }
    return;
}
