# args: 3 2 -4 0 7 1
# args: 0.5 8 4 2 1
# args: 10
# shift takes the first argument, and then uses up the rest of @_ in a loop.
## no critic (RequireArgUnpacking)
use strict;
use warnings;
use PerCUDA;

sub horner :Kernel {
    my $at    = shift;
    my $terms = @_;
    my $value = shift || 0;
    my $slope = 0;
    while (@_) {
        $slope = $slope * $at + $value;
        $value = $value * $at + shift;
    }
    return ($value, $slope, $terms);
}
