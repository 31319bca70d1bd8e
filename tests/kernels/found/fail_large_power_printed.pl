# args: n=1
# error: not supported: \S+ as text, which perl may or may not write with an exponent
use v5.36;
use PerCUDA;

sub limit :Kernel ($n) {
    my $limit = 2**50;
    say $limit + $n;
    say $limit;    # <- error
    return;
}
