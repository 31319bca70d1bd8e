# bench: p:d=random:2048x2048 q:d=random:2048x2048 out:d=zeros:2048x2048
use v5.36;
use PerCUDA;

sub gemm :Kernel ($p, $q, $out) {
    for my $i (keys @$p) {
        for my $k (keys @$q) {
            $out->[$i][$_] += $p->[$i][$k] * $q->[$k][$_] for keys $q->[0]->@*;
        }
    }
    return;
}
