# args: v=[3,null,1]
# error: uninitialized
use v5.36;
use PerCUDA;

sub sorted :Kernel ($v) {
    return [ sort { $a <=> $b } @$v ];    # <- error
}
