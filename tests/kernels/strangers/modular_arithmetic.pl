# args: 42 2017
# args: 123456789 1000000007
use strict;
use warnings;
use PerCUDA;

sub egcd {
    my ($a, $b) = @_;
    return ($a, 1, 0) unless $b;
    my ($g, $s, $t) = egcd($b, $a % $b);
    return ($g, $t, $s - int($a / $b) * $t);
}

sub powmod {
    my ($base, $exp, $mod) = @_;
    my $result = 1;
    for ($base %= $mod; $exp; $exp >>= 1) {
        $result = $result * $base % $mod if $exp & 1;
        $base = $base ** 2 % $mod;
    }
    $result;
}

sub inverses :Kernel {
    my ($n, $p) = @_;
    ((egcd $n, $p)[1] % $p, powmod $n, $p - 2, $p);
}
