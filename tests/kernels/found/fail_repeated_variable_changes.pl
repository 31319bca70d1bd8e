# args: i=3
# error: not supported: changing a variable or an element while a list holds it
use v5.36;
use PerCUDA;

sub late :Kernel ($i) {
    my $sum = 0;
    $sum += $_ + $i-- for ($i) x 2;    # <- error
    return $sum;
}
