# args: n=3
# error: not supported.*string
use v5.36;
use PerCUDA;

sub stars :Kernel ($n) {
    my $line = '';
    $line .= '*' for 1 .. $n;    # <- error
    return length $line;
}
