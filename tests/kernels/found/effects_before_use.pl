# args: i=3
# A list holds the variable itself, so it sees what a count or a target does to it.
use v5.36;
use PerCUDA;

sub late :Kernel ($i) {
    my @copies = ($i) x $i--;
    my ($p, $q) = (0, 0);
    (--$i > 5 ? $p : $q) = $i;
    return (@copies, $p, $q);
}
