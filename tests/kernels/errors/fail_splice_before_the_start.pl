# args: v=[1,2] at=-5
# error: out of range|non-creatable
use v5.36;
use PerCUDA;

sub cut :Kernel ($v, $at) {
    return splice @$v, $at, 1;    # <- error
}
