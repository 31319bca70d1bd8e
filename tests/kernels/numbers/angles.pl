# args: in:d=[0,45,-90,360,725.5,-1000] out:d=zeros:6x6
# tolerance: 1e-13
# Math::Trig wraps an angle that it converts, unless told not to.
use v5.36;
use PerCUDA;
use Math::Trig qw(:pi deg2grad deg2rad grad2deg rad2deg);

sub angles :Kernel(size => 'in') ($in, $out) {
    my ($v, $row) = ($in->[$x], $out->[$x]);
    $row->[0] = deg2rad $v;
    $row->[1] = deg2rad $v, 1;
    $row->[2] = rad2deg $v / 50;
    $row->[3] = rad2deg $v / 50, 1;
    $row->[4] = deg2grad($v) + grad2deg($v);
    $row->[5] = pi2 + pip2 - pip4;
}
