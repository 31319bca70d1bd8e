# args: p:i=[7,2,12,5,1,0] q:i=[3,3,2,1,4,2] r:i=[2,1,5,3,2,3] out:d=zeros:6x22
# Precedence and associativity, with no parentheses to help; named unary operators swallow a sum but not a comparison.
## no critic (ProhibitMixedBooleanOperators)
use v5.36;
use PerCUDA;

sub precedence :Kernel(size => 'p') ($p, $q, $r, $out) {
    my ($i, $j, $k) = ($p->[$x], $q->[$x], $r->[$x]);
    my $row = $out->[$x];
    $row->[0]  = $i - $j - $k;
    $row->[1]  = $i / $j / $k;
    $row->[2]  = $i / $j * $k;
    $row->[3]  = $i * $j % $k + $i % $j * $k;
    $row->[4]  = -$i**2;
    $row->[5]  = $k**$j**2;
    $row->[6]  = -$i % $j;
    $row->[7]  = $i - -$j * - -$k;
    $row->[8]  = $i + $j << $k + 1;
    $row->[9]  = $i << 4 >> $k;
    $row->[10] = $i | $j ^ $k & 6;
    $row->[11] = ~$i & 15 + $j;
    $row->[12] = !$i + $j;
    $row->[13] = $i < $j == $j < $k;
    $row->[14] = $i || $j - 3 && $k;
    $row->[15] = $i > 5 ? $j : $i > 1 ? $k + 10 : $j + 20;
    $row->[16] = sqrt $i * $i + 9;
    $row->[17] = abs $j - $i * 2;
    $row->[18] = abs($j - 5) * 2 - $i;
    $row->[19] = abs $j - $i > 3;
    $row->[20] = (not $i - 2 && $j - 2);
    $row->[21] = int $i / $j + 0.5;
}
