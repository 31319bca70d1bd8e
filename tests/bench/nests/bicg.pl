# The two products of a step of BiCG, q = A p and s = A' r, in one pass over A.
# args: n=7 m=9 A:d=iota:7x9 p:d=iota:9 r:d=iota:7 q:d=zeros:7 s:d=zeros:9
# bench: n=8100 m=7900 A:d=random:8100x7900 p:d=random:7900 r:d=random:8100 q:d=zeros:8100 s:d=zeros:7900
use v5.36;
use PerCUDA;

sub bicg :Kernel ($n, $m, $A, $p, $r, $q, $s) {
    for my $j (0 .. $m - 1) {
        $s->[$j] = 0;
    }
    for my $i (0 .. $n - 1) {
        $q->[$i] = 0;
        for my $j (0 .. $m - 1) {
            $s->[$j] += $r->[$i] * $A->[$i][$j];
            $q->[$i] += $A->[$i][$j] * $p->[$j];
        }
    }
    return;
}
