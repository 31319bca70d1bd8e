# args: v=[1,2]
## no critic (RequireArgUnpacking)
use v5.36;
use PerCUDA;

sub first_after_clearing {
    my $array = shift;
    $array->[0] = 0;
    return $_[0];
}

sub change :Kernel ($v) { return first_after_clearing($v, @$v) }
