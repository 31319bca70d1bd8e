# args: n=40009
# error: reading 2047 is too high: 1003\b
# Iterations fail in two ways, thousands of them; the one reported is the first in perl's order.
## no critic (RequireCarping)
use v5.36;
use PerCUDA;

sub inverses :Kernel ($n) {
    my @reading = map { $_ < 2047 ? 1 + $_ * 37 % 997 : $_ % 2 ? 1001 + $_ % 5 : 0 } 0 .. $n - 1;
    my @inverse = (0) x $n;
    for my $i (0 .. $n - 1) {    # <- parallel
        $inverse[$i] = 1 / $reading[$i];
        die "reading $i is too high: $reading[$i]" if $reading[$i] > 1000;    # <- error
    }
    return \@inverse;
}
