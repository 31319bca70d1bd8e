# args: v=[1,2] at=-3
# error: out of range|non-creatable
use v5.36;
use PerCUDA;

sub store :Kernel ($v, $at) {
    $v->[$at] = 1;    # <- error
    return;
}
