# args: n=3000
# Totals with several terms in an iteration keep perl's bits, and helpers, cursors and slices keep a loop parallel.
use v5.36;
use List::Util qw(max);
use PerCUDA;

sub is_prime ($n) {
    return 0 if $n < 2;
    for (my $d = 2; $d * $d <= $n; $d++) {
        return 0 if $n % $d == 0;
    }
    return 1;
}

sub inner_totals :Kernel ($n) {
    my @v = map { 1 / $_ - 0.01 } 1 .. $n;
    my ($total, $count, @primes, @peaks) = (0, 0);
    for my $value (@v) {    # <- parallel
        $total += $value;
        $total += $value / $_ for 2 .. 4;
    }
    for my $i (1 .. $n) {    # <- parallel
        $primes[ $count++ ] = $i if is_prime($i);
    }
    for my $i (0 .. $#v - 4) {    # <- parallel
        my @window = @v[ $i .. $i + 4 ];
        $window[2] *= 2;
        $peaks[$i] = max @window;
    }
    return ($total, \@primes, \@peaks);
}
