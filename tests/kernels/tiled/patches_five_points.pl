# args: in:f=iota:37x140 out:f=iota:37x140
# args: in:d=iota:35x67 out:d=iota:35x67
use v5.36;
use PerCUDA;

sub five_points :Kernel(size => 'out') ($in, $out) {
    return if $x == 0 || $y == 0 || $x == $#$in || $y == $#{ $in->[0] };
    $out->[$x][$y] = ($in->[ $x - 1 ][$y]**2 + $in->[ $x + 1 ][$y] - $in->[$x][ $y - 1 ] * $in->[$x][ $y + 1 ]) / 4;
}
