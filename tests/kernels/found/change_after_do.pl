# args: n=1
use v5.36;
use PerCUDA;

sub late :Kernel ($n) {
    return do { if ($n) { $n } else { 1 } } < ($n += 1);
}
