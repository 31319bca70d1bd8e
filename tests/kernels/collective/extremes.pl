# args: in:d=iota:9001 low:d=[5] high:f=[-1] both:i=[0,0] listed:d=[-7] never:d=["NaN"]
# args: in:d=[2,"NaN",9,"NaN",-4] low:d=[0] high:d=["NaN"] both:q=[9,-9] listed:d=["NaN"] never:d=[3]
# A comparison with NaN is false, so the element stays. List::Util's max replaces an element that is NaN.
use v5.36;
use PerCUDA;
use List::Util 'max';

sub extremes :Kernel(size => 'in') ($in, $low, $high, $both, $listed, $never) {
    my $v     = $in->[$x] * ($x % 3 - 0.7);
    my $whole = $x * 7919 % 10007 - 5000;
    $low->[0]    = $v     if $v < $low->[0];
    $high->[0]   = $v     if $v > $high->[0];
    $both->[0]   = $whole if $whole < $both->[0];
    $both->[1]   = $whole if $whole > $both->[1];
    $listed->[0] = max($listed->[0], $whole / 3);
    $never->[0]  = max($never->[0],  $v) if $x < 0.5 - @$in;
}
