# args: in:d=[-1,0,0.5,1,2,7] out:i=zeros:6x5
# A chain evaluates its middle once, and stops at the first comparison that fails.
use v5.36;
use PerCUDA;

sub chains :Kernel(size => 'in') ($in, $out) {
    my $v     = $in->[$x];
    my $calls = 0;
    $out->[$x][0] = 0 <= $v < 2;
    $out->[$x][1] = 0 < $v + $calls++ <= 1 < 5 + $calls++;
    $out->[$x][2] = $calls;
    $out->[$x][3] = $v == $x - 1 != 2;
    $out->[$x][4] = 0 < $v < 1 / $v;
}
