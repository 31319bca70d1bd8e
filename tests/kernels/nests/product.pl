# args: beta=1.2 p:d=iota:9x13 q:d=iota:13x7 out:d=iota:9x7
# args: beta=1.2 p=[[0.1,2],[3,0.7]] q=[[0.3,5,1],[7,0.9,2]] out=[[0.5,1,2],[3,4,5]]
# A product in i-k-j order, with rows in variables.
use v5.36;
use PerCUDA;

sub product :Kernel ($beta, $p, $q, $out) {
    for my $i (0 .. $#$p) {
        my $row = $out->[$i];
        $row->[$_] *= $beta for 0 .. $#$row;
        for my $k (0 .. $#$q) {
            my $factor = $p->[$i][$k] / 7;
            $row->[$_] += $factor * $q->[$k][$_] for 0 .. $#$row;
        }
    }
    return;
}
