# args: in:i=[4,9,2,7] found:i=[-1] header:d=[0,0,0,0,0] wanted=2
# A store to a fixed element is no race if only one cell makes it.
use v5.36;
use PerCUDA;

sub locate :Kernel(size => 'in') ($in, $found, $header, $wanted) {
    $found->[0]  = $x       if $in->[$x] == $wanted;
    $header->[0] = @$in / 8 if $x == 0;
    $header->[ $x + 1 ] = $in->[$x];
}
