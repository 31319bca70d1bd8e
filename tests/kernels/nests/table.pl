# args: s:i=iota:300 t:i=iota:140
# args: s:i=iota:1 t:i=iota:3
# reference: interp
# A table of edit distances, in rows that grow as they are filled.
use v5.36;
use PerCUDA;
use List::Util qw(min);

sub table :Kernel ($s, $t) {
    my @d = map { [$_] } 0 .. @$s;
    $d[0][$_] = $_ for 1 .. @$t;
    for my $i (1 .. @$s) {
        for my $j (1 .. @$t) {
            my $cost = $s->[ $i - 1 ] % 5 == $t->[ $j - 1 ] % 7 ? 0 : 1;
            $d[$i][$j] = min($d[ $i - 1 ][$j] + 1, $d[$i][ $j - 1 ] + 1, $d[ $i - 1 ][ $j - 1 ] + $cost);
        }
    }
    return map { $_->[-1] } @d;
}
