# args: i=3
use v5.36;
use List::Util qw(max);
use PerCUDA;

sub late :Kernel ($i) {
    return max(1, $i) + $i++;
}
