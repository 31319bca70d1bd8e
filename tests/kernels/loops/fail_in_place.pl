# args: v:C=iota:200
# error: 256 does not fit
# A typed array that is changed in place cannot be given to the serial loop again, and the error is still the first.
use v5.36;
use PerCUDA;

sub in_place :Kernel ($v) {
    $_ *= 2 for @$v;    # <- error
    return;
}
