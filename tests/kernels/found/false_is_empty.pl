# args: v=[3,0,1] n=2
# False is the empty string wherever it is kept, and what arithmetic makes of it is 0.
use v5.36;
use List::Util qw(any max);
use PerCUDA;

sub show :Kernel ($v, $n) {
    my @flags = (0, map { $_ > 1 } @$v);
    my $found = 0;
    $found = $n < 0 if $n;
    say "@flags|$found|", 2 < 1, '|', (any { $_ > 5 } @$v), '|', int($n < 0), '|', max(-1, $n < 0);
    return (length $found, $found eq q{}, $flags[2] + 1);
}
