# args: n=150 m:d=zeros:150x150 x:d=iota:150
# reference: interp
# A triangular solve whose loops descend.
use v5.36;
use PerCUDA;

sub substitution :Kernel ($n, $m, $x) {
    for my $i (0 .. $n - 1) {
        $m->[$i][$_] = ($i * 7 + $_ * 3) % 11 / 13 + ($i == $_ ? $n : 0) for 0 .. $n - 1;
    }

    for my $k (reverse 0 .. $n - 1) {
        $x->[$k] /= $m->[$k][$k];
        for (my $i = $k - 1; $i >= 0; $i--) {
            $x->[$i] -= $m->[$i][$k] * $x->[$k];
        }
    }
    return;
}
