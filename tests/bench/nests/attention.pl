# One head of attention: the softmax of each row of Q K' / sqrt(d), times V.
# args: Q:d=random:7x5 K:d=random:9x5 V:d=random:9x5 P:d=zeros:7x9 out:d=zeros:7x5
# bench: Q:d=random:1500x128 K:d=random:1700x128 V:d=random:1700x128 P:d=zeros:1500x1700 out:d=zeros:1500x128
# tolerance: 1e-12
use v5.36;
use List::Util qw(max);
use PerCUDA;

sub attention :Kernel ($Q, $K, $V, $P, $out) {
    my $d     = @{ $Q->[0] };
    my $scale = 1 / sqrt $d;
    for my $i (0 .. $#$Q) {
        my ($query, $weights) = ($Q->[$i], $P->[$i]);
        my $top = -1e300;
        for my $j (0 .. $#$K) {
            my $dot = 0;
            $dot += $query->[$_] * $K->[$j][$_] for 0 .. $d - 1;
            $weights->[$j] = $dot * $scale;
            $top = max($top, $weights->[$j]);
        }
        my $total = 0;
        for my $j (0 .. $#$K) {
            $weights->[$j] = exp($weights->[$j] - $top);
            $total += $weights->[$j];
        }
        $weights->[$_] /= $total for 0 .. $#$K;
        for my $c (0 .. $d - 1) {
            my $sum = 0;
            $sum += $weights->[$_] * $V->[$_][$c] for 0 .. $#$K;
            $out->[$i][$c] = $sum;
        }
    }
    return;
}
