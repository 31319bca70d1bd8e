# args: n=3
use v5.36;
use PerCUDA;

sub keep :Kernel ($n) {
    my $first;
    for my $i (1 .. $n) {
        $first //= sub { $i };
    }
    return $first->();
}
