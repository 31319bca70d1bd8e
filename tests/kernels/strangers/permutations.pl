# args: 1 2 3 4
use strict;
use PerCUDA;

sub permute :Kernel {
    return ([]) unless @_;
    return map {
        my @cdr = @_;
        my $car = splice @cdr, $_, 1;
        map { [$car, @$_] } &permute(@cdr);
    } 0 .. $#_;
}
