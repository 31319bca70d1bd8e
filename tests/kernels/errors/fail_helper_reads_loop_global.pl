# args: n=3
# error: not supported: reading an outer variable that a caller's loop sets
## no critic (ProhibitPackageVars, RequireLexicalLoopIterators)
use v5.36;
use PerCUDA;

our $step = 0;

sub square () { return $step * $step }    # <- error

sub squares :Kernel ($n) {
    my $total = 0;
    for $step (1 .. $n) { $total += square() }
    return $total;
}
