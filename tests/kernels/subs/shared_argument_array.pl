# args: 1 2 3
# `&name;` hands the sub @_ itself, and a slice of @_ is the caller's variables.
## no critic (RequireArgUnpacking, ProhibitAmpersandSigils)
use v5.36;
use PerCUDA;

sub take { return shift }
sub swap { @_[ 0, 1 ] = @_[ 1, 0 ]; return }

sub shared :Kernel {
    my ($p, $q) = (&take, &take);
    swap($p, $q);
    return ($p, $q, @_);
}
