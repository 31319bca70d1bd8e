# Calls that make lists: some are freed as the call returns, and an older one grows meanwhile.
# args: [1,3,5,6]
use v5.36;
use List::Util qw(sum);
use PerCUDA;

sub arrange ($path, $unused, $ends) {
    push @$ends, $path->[-1] if !@$unused && $path->[0] == 1;
    return sum(map { $_ * $path->[$_] } 0 .. $#$path) if !@$unused;
    my $total = 0;
    for my $next (@$unused) {
        my @rest = grep { $_ != $next } @$unused;
        $total += arrange([ @$path, $next ], \@rest, $ends) + @rest;
    }
    return $total;
}

sub halves ($n) { return $n < 2 ? $n : (halves(int($n / 2)), $n) }
sub gcd ($p, $q) { return $q ? gcd($q, $p % $q) : $p }

sub orders :Kernel ($sizes) {
    my @totals;
    for my $size (@$sizes) {    # <- parallel
        my @ends;
        my $total = arrange([], [ 1 .. $size ], \@ends);
        push @totals, $total + sum(@ends) / 8;
    }
    my @chains   = map { halves($_) } @$sizes;
    my @divisors = map { gcd(60, $_) } @$sizes;    # <- parallel
    return (\@totals, \@chains, \@divisors);
}
