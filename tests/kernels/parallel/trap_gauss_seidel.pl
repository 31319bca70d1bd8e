# args: u=zeros:59x73 sweeps=3
# A sweep in place reads the new values above and to the left, and the old ones below and to the right.
## no critic (ProhibitAmbiguousNames)
use v5.36;
use PerCUDA;

sub sweep :Kernel ($u, $sweeps) {
    my ($bottom, $right) = ($#$u, $#{ $u->[0] });
    for my $i (0 .. $bottom) {    # <- parallel
        $u->[$i][$_] = ($i * $i * 23 + $_ * $_ * 41 + $i * $_) % 211 for 0 .. $right;
    }
    for (1 .. $sweeps) {
        for my $i (1 .. $bottom - 1) {
            for my $j (1 .. $right - 1) {
                $u->[$i][$j] = ($u->[$i - 1][$j] + $u->[$i + 1][$j] + $u->[$i][$j - 1] + $u->[$i][$j + 1]) / 4;
            }
        }
    }
    return;
}
