# args: p:Q=[18446744073709551615,9223372036854775808,5] q:q=[-1,-9223372036854775807,-5] out:Q=zeros:3x5 tests:i=zeros:3x4
# Integers from both ends of 64 bits meet without wrapping.
use v5.36;
use PerCUDA;

sub mixed :Kernel(size => 'p') ($p, $q, $out, $tests) {
    my ($m, $n) = ($p->[$x], $q->[$x]);
    $out->[$x][0]   = $m + $n;
    $out->[$x][1]   = $n % $m;
    $out->[$x][2]   = -($m % $n);
    $out->[$x][3]   = abs $n;
    $out->[$x][4]   = $m - 1 ^ $n;
    $tests->[$x][0] = $m > $n;
    $tests->[$x][1] = $m == $n;
    $tests->[$x][2] = $n <=> $m;
    $tests->[$x][3] = $m == ~0;
}
