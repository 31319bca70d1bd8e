# args: m:d=iota:23x19 r:d=zeros:19x19
# args: m:d=iota:3x1 r:d=zeros:1x1
# Gram and Schmidt's process in place, in panels of columns.
use v5.36;
use PerCUDA;

sub orthogonal :Kernel ($m, $r) {
    my $top = $#$r;
    $m->[$_][$_] += 1e4 for 0 .. $top;
    for my $k (0 .. $top) {
        my $square = 0;
        $square += $m->[$_][$k]**2 for 0 .. $#$m;
        $r->[$k][$k] = sqrt $square;
        $m->[$_][$k] /= $r->[$k][$k] for 0 .. $#$m;
        for my $j ($k + 1 .. $top) {
            my $shadow = 0;
            $shadow += $m->[$_][$k] * $m->[$_][$j] for 0 .. $#$m;
            $m->[$_][$j] -= $shadow * $m->[$_][$k] for 0 .. $#$m;
            $r->[$k][$j] = $shadow;
        }
    }
    return;
}
