# A whole warp ends, some lanes end, or some lanes are at a shuffle while the rest are at a barrier.
# args: how=0
# args: how=1
# args: how=2
# error: skipped (barrier|shuffle): some threads[\s\S]*in block 1
use v5.36;
use PerCUDA ':block';

sub skips :Kernel(size => [192], block => [64]) ($how) {
    return if $how == 0 && $x >= 96 || $how == 1 && $x >= 100;
    shuffle($x, 0) if $how == 2 && $x >= 100;    # <- error
    sync_threads();                              # <- error
}
