# args: n=90 w=5 m:d=iota:90x11
# args: n=40 w=36 m:d=iota:40x73
# reference: interp
# Elimination in a matrix of which only a band is stored.
use v5.36;
use PerCUDA;
use List::Util qw(min);

sub band :Kernel ($n, $w, $m) {
    $m->[$_][$w] += 1e6 for 0 .. $n - 1;
    for my $k (0 .. $n - 1) {
        my $end = min($k + $w, $n - 1);
        for my $i ($k + 1 .. $end) {
            my $factor = $m->[$i][ $k - $i + $w ] / $m->[$k][$w];
            $m->[$i][ $_ - $i + $w ] -= $factor * $m->[$k][ $_ - $k + $w ] for $k + 1 .. $end;
        }
    }
    return;
}
