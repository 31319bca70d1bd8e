# args: n=14
# Recursion with a memo whose keys are built.
use v5.36;
use PerCUDA;

sub paths ($memo, $w, $h) { return $w && $h ? $memo->{"$w,$h"} //= paths($memo, $w - 1, $h) + paths($memo, $w, $h - 1) : 1 }
sub count :Kernel ($n) { my %memo; return paths(\%memo, $n, $n), scalar keys %memo }
