# args: in:i=[0,1,4,9] out:i=zeros:4
# `redo` runs the body again without moving the loop on.
use v5.36;
use PerCUDA;

sub retry :Kernel(size => 'in') ($in, $out) {
    my $tries = 0;
    for my $k (1 .. 2) {
        $out->[$x] += $k;
        redo if $tries++ < $in->[$x];
    }
}
