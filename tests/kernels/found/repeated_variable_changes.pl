# args: i=3
use v5.36;
use PerCUDA;

sub late :Kernel ($i) {
    my $sum = 0;
    $sum += $_ + $i-- for ($i) x 2;
    return $sum;
}
