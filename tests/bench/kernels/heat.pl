# args: in:f=iota:3x4x5 out:f=zeros:3x4x5
# odd: in:f=random:401x403x405 out:f=zeros:401x403x405
use v5.36;
use PerCUDA;

sub heat :Kernel(size => 'out') ($in, $out) {
    return if $x == 0 || $y == 0 || $z == 0 || $x == $#$in || $y == $#{ $in->[0] } || $z == $#{ $in->[0][0] };
    my $sum = $in->[ $x - 1 ][$y][$z] + $in->[ $x + 1 ][$y][$z] + $in->[$x][ $y - 1 ][$z] + $in->[$x][ $y + 1 ][$z];
    $out->[$x][$y][$z] = ($sum + $in->[$x][$y][ $z - 1 ] + $in->[$x][$y][ $z + 1 ]) / 6;
}
