# args: v=[1,2,1]
# error: not supported.*hash
use v5.36;
use PerCUDA;

sub distinct :Kernel ($v) {
    my %seen;
    $seen{$_}++ for @$v;    # <- error
    return scalar keys %seen;
}
