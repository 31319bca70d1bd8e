# args: v=[1]
# error: uninitialized
use v5.36;
use PerCUDA;

sub add_two :Kernel ($v) {
    return pop(@$v) + pop @$v;    # <- error
}
