# args: in:d=[1,-2.5,1e308,-1e308,1e-320] out:i=zeros:5x5 limits:d=zeros:5x5
# Tests for Inf and NaN, and the limits of the types.
use v5.36;
use PerCUDA;
use POSIX qw(isfinite isinf isnan isnormal signbit DBL_EPSILON DBL_MAX DBL_MIN FLT_MAX INT_MAX INT_MIN M_E M_PI);

sub classes :Kernel(size => 'in') ($in, $out, $limits) {
    my $v = $in->[$x] * 10;
    $out->[$x][0] = !!isfinite $v;
    $out->[$x][1] = !!isinf $v;
    $out->[$x][2] = !!isnan $v - $v;
    $out->[$x][3] = !!signbit $v;
    $out->[$x][4] = !!isnormal $v;
    $limits->[$x][0] = DBL_MAX / ($x + 1);
    $limits->[$x][1] = DBL_EPSILON * $x + DBL_MIN;
    $limits->[$x][2] = INT_MAX + $x - INT_MIN;
    $limits->[$x][3] = M_PI - M_E;
    $limits->[$x][4] = FLT_MAX;
}
