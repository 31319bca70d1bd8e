# args: from:s=iota:2x21x19 to:s=iota:2x21x23 toll:s=iota:21 cost:l=zeros:2x19x23 via:l=zeros:2x19x23 n=20
use v5.36;
use PerCUDA;

# A batch of min-plus products, with one operand transposed, a load that all cells share, and two results.
sub nearest :Kernel(size => 'cost') ($from, $to, $toll, $cost, $via, $n) {
    my ($best, $best_k) = (9999, -1);
    for (my $k = 2; $k <= $n; $k++) {
        my $through = $from->[$x][$k][$y] % 31 + $to->[$x][$k][$z] % 17 + $toll->[$k] % 3;
        ($best, $best_k) = ($through, $k) if $through < $best;
    }
    $cost->[$x][$y][$z] = $best;
    $via->[$x][$y][$z]  = $best_k;
}
