# args: in:l=iota:18x36 out:l=iota:18x36
use v5.36;
use PerCUDA;

# An element that a cell does not store must keep its value.
sub sparse_stores :Kernel(size => 'out') ($in, $out) {
    return if $in->[$x][$y] % 3 == 0;
    $out->[$x][$y] = -$in->[$x][$y];
}
