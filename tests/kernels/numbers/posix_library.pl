# args: in:d=[0.001,0.25,0.9,2.5,17] out:d=zeros:5x20
# tolerance: 1e-13
# POSIX's transcendental functions. Outside their domains they give NaN, and do not die.
use v5.36;
use PerCUDA;
use POSIX qw(acos acosh asin asinh atan atanh cbrt cosh erf erfc expm1 hypot lgamma log10 log1p log2 pow sinh tan
  tanh tgamma);

sub library :Kernel(size => 'in') ($in, $out) {
    my ($v, $row, $i) = ($in->[$x], $out->[$x], 0);
    $row->[ $i++ ] = $_ for acos($v), acosh($v), asin($v), asinh($v), atan($v), atanh($v), cbrt(-$v);
    $row->[ $i++ ] = $_ for cosh($v), erf($v), erfc($v), expm1($v), hypot($v, 2), lgamma($v), log10($v - 1);
    $row->[ $i++ ] = $_ for log1p($v), log2($v), pow($v, 1.5), sinh($v), tan($v) + tanh($v), tgamma($v);
}
