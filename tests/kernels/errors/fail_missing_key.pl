# args: point={"x":1}
# error: uninitialized
use v5.36;
use PerCUDA;

sub sum :Kernel ($point) {
    return $point->{x} + $point->{y};    # <- error
}
