# The first map ends before the second starts, even where the two are fused.
# args: 4
# error: division by zero
use v5.36;
use PerCUDA;

sub table :Kernel ($size) {
    my @rows;
    for my $row (1 .. $size) {
        my @first = map { -$row / ($size - $_) } 1 .. $size;    # <- error
        push @rows, [ map {sqrt} @first ];
    }
    return \@rows;
}
