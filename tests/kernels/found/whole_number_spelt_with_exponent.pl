# args: v=["1e3",0.5] n=59
# The sum is of doubles, though that of the double 1e3 and the same power would be exact.
use v5.36;
use PerCUDA;

sub raised :Kernel ($v, $n) {
    $_ += 2**$n for @$v;
    return sprintf '%.0f %d', $v->[0], $v->[0];
}
