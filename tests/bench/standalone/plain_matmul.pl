# bench: p:f=random:4096x4096 q:f=random:4096x4096 out:f=zeros:4096x4096
use v5.36;
use PerCUDA;

sub matmul :Kernel ($p, $q, $out) {
    for my $i (keys @$out) {
        for my $j (keys $out->[0]->@*) {
            my $sum = 0;
            $sum += $p->[$i][$_] * $q->[$_][$j] for keys @$q;
            $out->[$i][$j] = $sum;
        }
    }
}
