# args: 80
use strict;
use warnings;
use PerCUDA;

sub fibonacci :Kernel {
    my $n = shift;
    my @cache = (0, 1);
    my $fib;
    $fib = sub {
        my $k = shift;
        $cache[$k] //= $fib->($k - 1) + $fib->($k - 2);
    };
    return $fib->($n);
}
