# A size that stays a string, as one from a command line may, is read as a number once.
# args: "9"
# args: "2.5"
use v5.36;
use PerCUDA;

sub table :Kernel ($size) {
    my @rows;
    for my $row (1 .. $size) {    # <- parallel
        push @rows, [ map { $row * $_ / $size } 0 .. $size - 1 ];
    }
    return (\@rows, "size $size");
}
