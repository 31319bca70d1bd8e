# args: rows=[1,[2]]
# error: array|reference
# Perl would add the array's address.
use v5.36;
use PerCUDA;

sub total :Kernel ($rows) {
    my $total = 0;
    $total += $_ for @$rows;    # <- error
    return $total;
}
