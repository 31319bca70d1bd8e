# Smith and Waterman's table of the best local alignments of two strands.
# args: noise:d=random:16 s:i=zeros:7 t:i=zeros:9 H:i=zeros:8x10
# bench: noise:d=random:16000 s:i=zeros:7900 t:i=zeros:8100 H:i=zeros:7901x8101
use v5.36;
use List::Util qw(max);
use PerCUDA;

sub smith_waterman :Kernel ($noise, $s, $t, $H) {
    # Setup: bases from 0 to 3.
    $s->[$_] = int(4 * $noise->[$_])         for 0 .. $#$s;
    $t->[$_] = int(4 * $noise->[ @$s + $_ ]) for 0 .. $#$t;

    my ($match, $mismatch, $gap) = (3, -3, 2);
    for my $i (1 .. @$s) {
        my ($above, $row) = ($H->[ $i - 1 ], $H->[$i]);
        for my $j (1 .. @$t) {
            my $diagonal = $above->[ $j - 1 ] + ($s->[ $i - 1 ] == $t->[ $j - 1 ] ? $match : $mismatch);
            $row->[$j] = max(0, $diagonal, $above->[$j] - $gap, $row->[ $j - 1 ] - $gap);
        }
    }
    return;
}
