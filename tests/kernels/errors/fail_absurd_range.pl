# args: n=9000000000000000000
# error: memory
use v5.36;
use PerCUDA;

sub all :Kernel ($n) {
    my @v = 1 .. $n;    # <- error
    return \@v;
}
