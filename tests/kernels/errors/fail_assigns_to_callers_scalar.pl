# args: 1 2
# error: not supported: assigning to a constant, or to a scalar of the kernel's caller
## no critic (RequireArgUnpacking)
use v5.36;
use PerCUDA;

sub bump :Kernel {
    $_++ for grep { $_ > 1 } @_;    # <- error
    return;
}
