# args: v=[1,2,3]
# Rows that have no items are rows all the same.
use v5.36;
use PerCUDA;

sub empty_rows :Kernel ($v) {
    my @mapped = map { [] } @$v;    # <- parallel
    my @stored;
    $stored[$_] = [] for 0 .. $#$v;    # <- parallel
    return \@mapped, \@stored;
}
