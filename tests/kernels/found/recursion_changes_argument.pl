# args: n=3
## no critic (RequireArgUnpacking)
use v5.36;
use PerCUDA;

sub count_down :Kernel ($n) {
    my $step;
    $step = sub {
        return 0 if $n-- <= 0;
        return $step->($n) + $_[0];
    };
    return $step->(7);
}
