# args: 4.5
# args: 0.25
# tolerance: 1e-13
use PerCUDA;

sub gammln :Kernel {
    my $xx = shift;
    my @cof = qw(76.18009172947146 -86.50532032941677 24.01409824083091
                 -1.231739572450155 0.1208650973866179e-2 -0.5395239384953e-5);
    my $y = my $x = $xx;
    my $tmp = $x + 5.5;
    $tmp -= ($x + .5) * log($tmp);
    my $ser = 1.000000000190015;
    foreach my $c (@cof) { $ser += $c / ++$y }
    -$tmp + log(2.5066282746310005 * $ser / $x);
}
