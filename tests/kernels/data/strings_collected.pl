# args: n=9000
# Far more bytes are built than are kept, in variables, arrays, keys and the frames of a recursion.
use v5.36;
use PerCUDA;

sub nested ($depth, $seed) {
    my $own = "<$seed>" x 40;
    return $own if $depth == 0;
    my $inner = nested($depth - 1, $seed + 1) . nested($depth - 1, 2 * $seed);
    return substr($inner, 100, 300) . substr $own, 0, 9;
}

sub churn :Kernel ($n) {
    my ($evens, $odds, %kept, @parts) = (q{}, q{});
    for my $i (1 .. $n) {
        my $long = "line $i " x 90;
        $i % 2 ? ($odds .= substr $long, 5, 3) : ($evens .= $i);
        $kept{ substr $long, 0, 12 } = substr $long, -20 if $i % 700 == 0;
        $parts[ $i % 5 ] = $long;
    }
    return $evens, $odds, \%kept, $kept{'line 700 lin'}, @parts, nested(13, 1);
}
