# args: in:i=iota:3x21 out:i=zeros:3x21
use v5.36;
use List::Util qw(min);
use PerCUDA;

# Of the two values, one is the same for a whole row and the other is not.
sub shifted :Kernel(size => 'out') ($in, $out) {
    $out->[$x][$y] = $in->[$x][ min($y + 2, $in->[0]->$#*) ];
}
