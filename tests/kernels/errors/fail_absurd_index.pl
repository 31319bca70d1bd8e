# args: at=4000000000000000000
# args: at=1e13
# error: memory
use v5.36;
use PerCUDA;

sub mark :Kernel ($at) {
    my @v;
    $v[$at] = 1;    # <- error
    return scalar @v;
}
