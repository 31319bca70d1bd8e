# args: v=[1,2]
# error: not supported: changing what was passed in a flattened list
## no critic (RequireArgUnpacking)
use v5.36;
use PerCUDA;

sub first_after_clearing {
    my $array = shift;
    $array->[0] = 0;    # <- error
    return $_[0];
}

sub change :Kernel ($v) { return first_after_clearing($v, @$v) }
