# args: n=1
# Perl copies what an `else` yields, and all that a block yields if a part of it needs a scope.
use v5.36;
use PerCUDA;

sub sums :Kernel ($n) {
    my ($p, $q, $r) = ($n, $n, $n);
    return (
        do { if (!$n) { 0 } else { $p } } + ($p = 10),
        do { if ($n) { $q } else { my $zero = 0; $zero } } + ($q = 10),
        do { if ($n) { $r } else { 0 } } + ($r = 10),
    );
}
