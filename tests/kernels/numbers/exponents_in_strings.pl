# args: text="2e17" line="1.8e19,-9e18,200000000000000000.0,1.5e300"
# Perl takes a whole number in a string for an integer if it has an exponent.
use v5.36;
use PerCUDA;

sub successors :Kernel ($text, $line) {
    return $text + 1, '3e17' + 1, map { $_ + 1 } split /,/, $line;    ## no critic (RequireExtendedFormatting, ProhibitMismatchedOperators)
}
