# args: n=1
# error: not supported: changing a variable or an element while a list holds it
use v5.36;
use PerCUDA;

sub late :Kernel ($n) {
    return do { if ($n) { $n } else { 1 } } < ($n += 1);    # <- error
}
