# args: n=1
# error: Illegal division by zero
use v5.36;
use PerCUDA;

sub ignored :Kernel ($n) {
    () = (1 / ($n - 1));    # <- error
    return $n;
}
