# args: start=6
# A loop sees what is pushed while it runs, and map and a helper's @_ write through to the elements.
## no critic (ProhibitMutatingListFunctions, RequireArgUnpacking)
use v5.36;
use PerCUDA;

sub halve { $_[0] /= 2; $_[1] /= 2; return }

sub walk :Kernel ($start) {
    my @todo = ($start);
    for my $n (@todo) {
        push @todo, $n % 2 ? 3 * $n + 1 : $n / 2 if $n > 1;
    }
    my @before = map { $_++ } @todo;
    halve($todo[1], $start);
    return (\@todo, \@before, $start);
}
