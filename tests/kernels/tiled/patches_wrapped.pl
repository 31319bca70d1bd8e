# args: in:l=iota:880 out:q=zeros:20x44 height=20 width=44
use v5.36;
use PerCUDA;

sub wrapped :Kernel(size => 'out') ($in, $out, $height, $width) {
    my $above = ($x - 1 + $height) % $height;
    my $after = ($y + 1) % $width;
    $out->[$x][$y] = $in->[ $above * $width + $y ] * $in->[ $x * $width + $after ] + $in->[ $x * $width + $y - 2 ];
}
