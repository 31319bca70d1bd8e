# Each thread draws its own ticket, so every old value is seen once. That needs no `block`.
# args: seen=zeros:300 counts:i=[0,1000,-5,7] totals:f=[0,1000,1]
# args: seen=zeros:300 counts:s=[0,1000,-5,7] totals:d=[0,1000,1]
# args: seen=zeros:300 counts=[0,1000,-5,7] totals=[0,1000,1]
# reference: interp
use v5.36;
use PerCUDA ':block';

sub atomics :Kernel(size => 'seen') ($seen, $counts, $totals) {
    $seen->[ atomic_add($counts->[0], 1) ]++;
    die "the least went up\n"      if atomic_min($counts->[1], 700 - $x) > 1000;
    die "the greatest went down\n" if atomic_max($counts->[2], $x) < -5;
    $seen->[0] += 10 if atomic_cas($counts->[-1], 7, 8) == 7;

    $seen->[ 2 * atomic_add($totals->[0], 0.5) ]++;
    atomic_min($totals->[1], $x + 0.25);
    return if $x >= 20;
    my $old = $totals->[2];
    while ((my $found = atomic_cas($totals->[2], $old, 2 * $old)) != $old) { $old = $found }
}
