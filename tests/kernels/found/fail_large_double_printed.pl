# args: n=5
# error: not supported: printing 2.5e\+15, which perl may or may not write with an exponent
use v5.36;
use PerCUDA;

sub show :Kernel ($n) {
    say $n * 0.5 * 1e15;    # <- error
    return;
}
