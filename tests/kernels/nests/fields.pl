# args: steps=19 e:d=iota:700x5 h:d=zeros:700x5
# args: steps=2 e:d=iota:3x2 h:d=zeros:3x2
# reference: interp
# Two staggered fields, each of which reaches to one side only, so that their bands have different edges.
use v5.36;
use PerCUDA;

sub fields :Kernel ($steps, $e, $h) {
    my $top = $#{ $e->[0] };
    for (1 .. $steps) {
        for my $i (0 .. $#$e - 1) {
            $h->[$i][$_] += 0.3 * ($e->[ $i + 1 ][$_] - $e->[$i][ $_ + 1 ]) for 0 .. $top - 1;
        }
        for my $i (1 .. $#$e) {
            $e->[$i][$_] += 0.7 * ($h->[$i][$_] - $h->[ $i - 1 ][ $_ - 1 ]) for 1 .. $top;
        }
    }
    return;
}
