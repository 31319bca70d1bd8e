# Threads that never meet run for the grid's cells alone, whatever its size. Each checks its own place.
# args: out:i=zeros:5x7x9
# reference: interp
use v5.36;
use PerCUDA ':block';

sub coordinates :Kernel(size => 'out', block => [2, 5, 4]) ($out) {
    my @subscripts = ($x, $y, $z);
    for my $axis (0 .. 2) {
        die "axis $axis is wrong\n"
          if block_index($axis) * block_size($axis) + thread_index($axis) != $subscripts[$axis];
    }
    die "the lane is wrong\n" if lane() != ($x % 2 * 20 + $y % 5 * 4 + $z % 4) % 32;
    $out->[$x][$y][$z] = 100 * block_size(1) + 10 * block_index(2) + thread_index(0);
}
