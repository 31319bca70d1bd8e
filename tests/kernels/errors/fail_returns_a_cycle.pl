# args: n=1
# error: itself|cycl|deep
use v5.36;
use PerCUDA;

sub ring :Kernel ($n) {
    my @v = ($n);
    push @v, \@v;
    return \@v;
}
