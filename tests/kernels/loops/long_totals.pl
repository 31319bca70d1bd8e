# args: final=140000
# Fractions are added by the tree only in a long loop. These sums are exact in any order.
use v5.36;
use PerCUDA;

sub long_totals :Kernel ($final) {
    my @halves = map { $_ % 9 / 2 } 0 .. $final;
    my @sums   = (0.5) x @halves;
    my $total  = 0.25;
    for my $i (0 .. $final) {    # <- parallel
        $total += $halves[$i];
        $sums[$i] = $total;
    }
    $halves[$_] += $halves[ $_ - 1 ] for 5 .. $final;    # <- parallel
    return ($total, map { ($sums[$_], $halves[$_]) } 0, 4, 5, 6, 4095, 4096, 4101, $final);
}
