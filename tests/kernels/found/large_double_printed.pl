# args: n=5
use v5.36;
use PerCUDA;

sub show :Kernel ($n) {
    say $n * 0.5 * 1e15;
    return;
}
