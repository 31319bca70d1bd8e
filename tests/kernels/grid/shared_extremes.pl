# args: in:i=[5,-3,120,5,-77,8] p:c=[0] q:s=[0] r:f=[0] s:q=[0] t=[0]
# args: in:d=[0.5,-3.25,100.75,-0.125] p:d=[0] q:f=[0] r:d=[-1] s:d=[1] t=[0]
# Each way to write a running minimum or maximum.
use v5.36;
use PerCUDA;
use List::Util qw(max min);

sub extremes :Kernel(size => 'in') ($in, $p, $q, $r, $s, $t) {
    my $v = $in->[$x];
    $p->[0] = max($v, $p->[0]);
    $q->[0] = $v if $q->[0] > $v;
    if ($v >= $r->[0]) { $r->[0] = $v }
    $s->[0] = $v < $s->[0] ? $v : $s->[0];
    $t->[0] = min $t->[0], $in->[$x];
}
