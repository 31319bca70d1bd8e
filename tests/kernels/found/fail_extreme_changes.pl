# args: i=3
# error: not supported: changing a variable or an element while a list holds it
use v5.36;
use List::Util qw(max);
use PerCUDA;

sub late :Kernel ($i) {
    return max(1, $i) + $i++;    # <- error
}
