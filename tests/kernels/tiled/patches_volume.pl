# args: in:f=iota:9x11x24 out:f=zeros:9x11x24
use v5.36;
use PerCUDA;

sub volume :Kernel(size => 'out') ($in, $out) {
    if ($x > 0 && $y > 0 && $x < $#$in && $z < $#{ $in->[0][0] }) {
        $out->[$x][$y][$z] = $in->[ $x - 1 ][$y][$z] * $in->[ $x + 1 ][$y][$z] / $in->[$x][ $y - 1 ][ $z + 1 ];
    }
    else {
        $out->[$x][$y][$z] = -$in->[$x][$y][$z];
    }
}
