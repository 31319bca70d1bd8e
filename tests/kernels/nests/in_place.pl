# args: n=11 t:d=iota:11x11 m:d=iota:11x11
# A triangular product in place, and a scalar that outlives the nest.
use v5.36;
use PerCUDA;

sub in_place :Kernel ($n, $t, $m) {
    my $trace = 0.5;
    for my $i (0 .. $n - 1) {
        for my $j (0 .. $n - 1) {
            $m->[$i][$j] += $t->[$_][$i] * $m->[$_][$j] / 7 for $i + 1 .. $n - 1;
        }
        $trace = $trace / 2 + $m->[$i][$i];
    }
    return $trace;
}
