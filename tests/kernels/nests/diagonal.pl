# args: m:d=iota:41x41 root:d=zeros:41x41
# args: m:d=iota:1x1 root:d=zeros:1x1
# Cholesky's method by rows, with a branch for the diagonal.
use v5.36;
use PerCUDA;

sub diagonal :Kernel ($m, $root) {
    $m->[$_][$_] += 1e6 for 0 .. $#$m;
    for my $i (0 .. $#$m) {
        for my $j (0 .. $i) {
            my $sum = $m->[$i][$j];
            $sum -= $root->[$i][$_] * $root->[$j][$_] for 0 .. $j - 1;
            $root->[$i][$j] = $i == $j ? sqrt $sum : $sum / $root->[$j][$j];
        }
    }
    return;
}
