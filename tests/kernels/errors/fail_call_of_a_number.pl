# args: n=3
# error: code|sub
use v5.36;
use PerCUDA;

sub call :Kernel ($n) {
    my @steps = (sub { 1 }, $n);
    return map { $_->() } @steps;    # <- error
}
