# args: n=8
## no critic (RequireCarping)
use v5.36;
use PerCUDA;

sub fibonacci ($n) {
    state @known = (0, 1);
    return $known[$n] //= fibonacci($n - 1) + fibonacci($n - 2);
}

sub descend ($n) {
    die { at => $n } if $n == 3;
    die "low\n"      if $n < 0;
    return $n == 0 ? 10 / $n : 1 + descend($n - 2);
}

sub state_and_deep_errors :Kernel ($n) {
    my @steps = (\&descend, \&fibonacci);
    my @seen;
    for my $i (1 .. $n) {
        state $trips = 10 * $i;
        push @seen, $trips++, map { eval { $_->($i) } // (ref $@ ? $@->{at} : substr $@, 0, 3) } @steps;
    }
    return @seen, fibonacci(80);
}
