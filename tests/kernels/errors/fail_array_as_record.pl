# args: point=[1,2]
# error: hash
use v5.36;
use PerCUDA;

sub across :Kernel ($point) {
    return $point->{x};    # <- error
}
