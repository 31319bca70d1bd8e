# args: 60 30
# args: 100 50
use strict;
use PerCUDA;

sub choose($$) :Kernel {
    my ($n, $k) = @_;
    $k = $n - $k if $k > $n - $k;
    my $r = 1;
    for (1 .. $k) { $r *= $n--; $r /= $_ }
    $r;
}
