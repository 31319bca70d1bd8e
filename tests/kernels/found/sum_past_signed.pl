# args: n=0 m=4611686018427387904
# args: n=1 m=2
# args: n=2 m=4611686018427387904
# args: n=3 m=0
use v5.36;
use List::Util qw(product sum);
use PerCUDA;

# List::Util goes on in doubles where perl's own operators would go on unsigned.
sub large :Kernel ($n, $m) {
    return sum(3, $m, $m) & 7                            if $n == 0;
    return product($m, 6_364_136_223_846_793_005)        if $n == 1;
    return sum(4_611_686_018_427_387_905, map { $_ } $m) if $n == 2;
    return product(2_000_000_001, 2_000_000_001, 3);
}
