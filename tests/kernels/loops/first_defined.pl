# args: v:d=[1.5,2.5,3.5] n=7
# The assignment, and with it the decrement, happens only once.
use v5.36;
use PerCUDA;

sub first_defined :Kernel ($v, $n) {
    my $first;
    $first //= $n-- for @$v;
    return $first, $n;
}
