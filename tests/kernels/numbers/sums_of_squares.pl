# args: points=[{"x":0.5,"y":3},{"x":-2,"y":1e20}]
# args: points=[{"x":0.5,"y":3},{"x":94906267,"y":2}]
# args: points=[{"x":0.5,"y":3},{"x":67108865,"y":67108866}]
# Past 2**53 a square of a whole number keeps its last digit, and so does a sum of smaller ones.
use v5.36;
use PerCUDA;

sub odd_parts :Kernel ($points) {
    my @parts;
    my $carried = 0.5;
    while (@parts < @$points) {
        for my $try (1 .. 2) {
            my ($p, $q) = $points->[@parts]->@{qw(x y)};
            $carried = $p * $p + $q * $q - 9_007_199_254_740_000;
        }
        push @parts, $carried;
    }
    return @parts;
}
