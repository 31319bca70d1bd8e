# args: p:d=[5.5,-7.25,0.1,1e300,3] q:d=[2,0.5,-3,7,-3] out:d=zeros:5x12
# args: p:i=[7,-9] q:i=[2,4] out:d=zeros:2x12
# POSIX's functions that have one right answer.
use v5.36;
use PerCUDA;
use POSIX qw(copysign fabs fdim fma fmax fmin fmod ilogb ldexp logb nextafter remainder scalbn);

sub exact :Kernel(size => 'p') ($p, $q, $out) {
    my ($m, $n, $row) = ($p->[$x], $q->[$x], $out->[$x]);
    $row->[0]  = fmod $m, $n;
    $row->[1]  = remainder $m, $n;
    $row->[2]  = copysign $m, $n;
    $row->[3]  = fdim $m, $n;
    $row->[4]  = fmax $m, $n;
    $row->[5]  = fmin $m, $n;
    $row->[6]  = fma $m, $n, 0.3;
    $row->[7]  = ldexp $m, $n;
    $row->[8]  = scalbn $m, -3;
    $row->[9]  = nextafter $m, $n;
    $row->[10] = logb($m) + 10000 * ilogb($n);
    $row->[11] = fabs $m;
}
