# args: n=9 c:d=iota:9x9 row:d=iota:11 m:d=iota:7x9
# Each row goes through one scratch array, which keeps the last.
use v5.36;
use PerCUDA;

sub scratch :Kernel ($n, $c, $row, $m) {
    for my $i (0 .. $#$m) {
        $row->[$_] = 0 for 0 .. $n - 1;
        for my $k (0 .. $n - 1) {
            $row->[$_] += $m->[$i][$k] * $c->[$k][$_] / 3 for 0 .. $n - 1;
        }
        $m->[$i][$_] = $row->[$_] for 0 .. $n - 1;
    }
    return;
}
