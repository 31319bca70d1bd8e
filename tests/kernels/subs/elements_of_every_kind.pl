# args: n=4
# One array comes to hold integers, then fractions, undef, text and references. Each element keeps its value.
use v5.36;
use PerCUDA;

sub kinds :Kernel ($n) {
    my @v = (1 << 62) + 1;
    push @v, $_ for 1 .. $n;
    my @snapshots = [@v];
    for my $next (0.5, undef, 'text', [$n], { n => $n }, ~0) {
        push @v,         $next;
        push @snapshots, [@v];
    }
    return (@snapshots, map { ref eq 'ARRAY' ? 1 : ref eq 'HASH' ? 2 : 0 } @v);
}
