# args: in:d=iota:24x40 out:C=zeros:24x40
# error: does not fit
use v5.36;
use PerCUDA;

# Cells fail from the middle of a patch on, and the grid is walked across its last axis.
sub patches :Kernel(size => [ 40, 24 ]) ($in, $out) {
    $out->[$y][$x] = $in->[$y][$x] / 4 + $x * ($y % 7) * 3;    # <- error
}
