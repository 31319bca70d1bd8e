# args: n=19 least=0 m:i=zeros:19x19
# args: n=19 least=-1 m:d=zeros:19x19
# Shortest paths. With a negative cycle, a step changes the row that it reads.
use v5.36;
use PerCUDA;

sub paths :Kernel ($n, $least, $m) {
    for my $i (0 .. $n - 1) {
        $m->[$i][$_] = $least + ($i * 7 + $_ * $_) % 23 for 0 .. $n - 1;
    }
    for my $k (0 .. $n - 1) {
        for my $i (0 .. $n - 1) {
            for my $j (0 .. $n - 1) {
                my $via = $m->[$i][$k] + $m->[$k][$j];
                $m->[$i][$j] = $via if $via < $m->[$i][$j];
            }
        }
    }
    return;
}
