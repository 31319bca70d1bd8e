# args: flat:d=iota:680 out:d=iota:40x40 n=17
# args: flat:d=iota:13000 out:d=iota:100x71 n=129
use v5.36;
use PerCUDA;

# Some cells never reach the loop, and some skip a trip. The operand is flat, and is read backwards.
sub triangle :Kernel(size => 'out') ($flat, $out, $n) {
    return if $y > $x;
    my $scale = 1 / ($x + 1);
    my $sum   = 0;
    for my $k (0 .. $n - 1) {
        next if $k == $y;
        $sum += $scale * $flat->[ $x * $n + $k ] * $flat->[ $y * $n + $n - 1 - $k ];
    }
    $out->[$x][$y] = $sum + $scale;
}
