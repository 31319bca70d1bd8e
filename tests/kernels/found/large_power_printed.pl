# args: n=1
use v5.36;
use PerCUDA;

sub limit :Kernel ($n) {
    my $limit = 2**50;
    say $limit;
    say $limit + $n;
    return;
}
