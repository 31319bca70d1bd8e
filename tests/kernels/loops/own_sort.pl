# args: v=[3.5,1,-2,8,0.25,7,7] n=5 length=7
# args: v=[3,1,-2,8,0,7,7] n=3 length=300
use v5.36;
use PerCUDA;

sub medians :Kernel ($v, $n, $length) {
    srand 3;
    my @medians;
    for (1 .. $n) {    # <- parallel
        my @sorted = sort { $b <=> $a } map { $v->[ rand @$v ] * $_ } 1 .. $length;
        push @medians, $sorted[ @sorted / 2 ] - $sorted[-1];
    }
    return @medians;
}
