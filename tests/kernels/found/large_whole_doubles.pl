# args: n=50
# Arithmetic on whole numbers gives perl an integer, which it prints in full.
use v5.36;
use PerCUDA;

sub show :Kernel ($n) {
    my $factorial = 1.0;
    $factorial *= $_ for 1 .. 18;
    say $factorial, q{ }, int(2**$n), q{ }, int($n * 0.5 * 1e14);
    printf "%.0f %g\n", $n * 0.5 * 1e14, $n * 0.5 * 1e14;
    return;
}
