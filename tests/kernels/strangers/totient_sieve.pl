# args: 40
use strict; use warnings;
use PerCUDA;

sub phi_table :Kernel {
    my $limit = shift || 10;
    my @phi = 0 .. $limit;
    P: foreach my $p (2 .. $limit) {
        next P unless $phi[$p] == $p;
        my $k = $p;
        do {
            $phi[$k] -= $phi[$k] / $p;
        } while (($k += $p) <= $limit);
    }
    shift @phi;
    return \@phi;
}
