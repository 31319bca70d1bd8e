# args: v=[[1]]
# error: not supported: a reference as a string
use v5.36;
use PerCUDA;

sub seen :Kernel ($v) {
    my %seen;
    $seen{$_}++ for @$v;    # <- error
    return scalar keys %seen;
}
