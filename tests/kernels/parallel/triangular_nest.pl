# args: n=2003
# args: n=2
# The inner loop starts after the outer index; each row has its own count, and one total spans the nest.
## no critic (ProhibitNegativeExpressionsInUnlessAndUntilConditions)
use v5.36;
use PerCUDA;

sub later_and_smaller :Kernel ($n) {
    my @v       = map { ($_ * $_ * 83 + $_ * 3037) % 10007 } 1 .. $n;
    my @smaller = (0) x $n;
    my $gaps    = 0;
    for my $i (0 .. $n - 2) {    # <- parallel
        for my $j ($i + 1 .. $n - 1) {
            next unless $v[$j] < $v[$i];
            $smaller[$i]++;
            $gaps += $j - $i;
        }
    }
    return ($gaps, \@smaller);
}
