# args: in:d=[5.75,-0.375,0,1024] out:d=zeros:4x4
# modf and frexp return two values.
use v5.36;
use PerCUDA;
use POSIX ();

sub parts :Kernel(size => 'in') ($in, $out) {
    ($out->[$x][0], $out->[$x][1]) = POSIX::modf($in->[$x]);
    my ($mantissa, $exponent) = POSIX::frexp($in->[$x]);
    ($out->[$x][2], $out->[$x][3]) = ($mantissa, $exponent);
}
