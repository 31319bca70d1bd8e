# args: n=3
# error: not supported: keeping a closure
use v5.36;
use PerCUDA;

sub keep :Kernel ($n) {
    my $first;
    for my $i (1 .. $n) {
        $first //= sub { $i };    # <- error
    }
    return $first->();
}
