# The fewest multiplications for each stretch of a chain of n matrices, shortest stretches first.
# args: n=9 noise:d=random:10 side:i=zeros:10 cost:q=zeros:9x9
# bench: n=1200 noise:d=random:1201 side:i=zeros:1201 cost:q=zeros:1200x1200
use v5.36;
use PerCUDA;

sub matrix_chain :Kernel ($n, $noise, $side, $cost) {
    # Setup: matrix i is side[i] by side[i + 1].
    $side->[$_] = 10 + int(90 * $noise->[$_]) for 0 .. $n;

    for my $length (2 .. $n) {
        for my $i (0 .. $n - $length) {
            my $j = $i + $length - 1;
            $cost->[$i][$j] = 1 << 60;
            for my $k ($i .. $j - 1) {
                my $try = $cost->[$i][$k] + $cost->[ $k + 1 ][$j] + $side->[$i] * $side->[ $k + 1 ] * $side->[ $j + 1 ];
                $cost->[$i][$j] = $try if $try < $cost->[$i][$j];
            }
        }
    }
    return;
}
