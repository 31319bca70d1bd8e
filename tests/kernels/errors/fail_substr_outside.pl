# args: word="abc" at=4
# error: substr outside of string|uninitialized
use v5.36;
use PerCUDA;

sub code :Kernel ($word, $at) {
    return ord substr $word, $at, 1;    # <- error
}
