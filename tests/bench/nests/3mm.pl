# G = (A B) (C D), by three matrix products.
# args: ni=3 nj=5 nk=7 nl=9 nm=11 A:d=iota:3x7 B:d=iota:7x5 C:d=iota:5x11 D:d=iota:11x9 E:d=zeros:3x5 F:d=zeros:5x9 G:d=zeros:3x9
# bench: ni=550 nj=600 nk=650 nl=700 nm=750 A:d=random:550x650 B:d=random:650x600 C:d=random:600x750 D:d=random:750x700 E:d=zeros:550x600 F:d=zeros:600x700 G:d=zeros:550x700
use v5.36;
use PerCUDA;

sub three_mm :Kernel ($ni, $nj, $nk, $nl, $nm, $A, $B, $C, $D, $E, $F, $G) {
    for my $i (0 .. $ni - 1) {
        for my $j (0 .. $nj - 1) {
            $E->[$i][$j] = 0;
            for my $k (0 .. $nk - 1) {
                $E->[$i][$j] += $A->[$i][$k] * $B->[$k][$j];
            }
        }
    }
    for my $i (0 .. $nj - 1) {
        for my $j (0 .. $nl - 1) {
            $F->[$i][$j] = 0;
            for my $k (0 .. $nm - 1) {
                $F->[$i][$j] += $C->[$i][$k] * $D->[$k][$j];
            }
        }
    }
    for my $i (0 .. $ni - 1) {
        for my $j (0 .. $nl - 1) {
            $G->[$i][$j] = 0;
            for my $k (0 .. $nj - 1) {
                $G->[$i][$j] += $E->[$i][$k] * $F->[$k][$j];
            }
        }
    }
    return;
}
