# args: n=16
use v5.36;
use PerCUDA;

sub grown :Kernel ($n) {
    my $size = 7.25;
    $size *= 5 for 1 .. $n;
    $size *= 3 for 1 .. $n;
    return $size;
}
