# args: in:i=iota:20011 exact:d=[0.5,-1] single:f=[0.25] count:q=[7] signed:i=[-3] untyped=[10,0.5]
# args: in:C=iota:251 exact:d=[0,0] single:f=[0] count:C=[0] signed:s=[0] untyped=[0,0]
# args: in:d=[3] exact:d=[1,2] single:f=[1] count:q=[0] signed:q=[0] untyped=[0,0]
# Several sums in one kernel, some under conditions. Each start counts once. The fractions are exact in any order.
use v5.36;
use PerCUDA;

sub sums :Kernel(size => 'in') ($in, $exact, $single, $count, $signed, $untyped) {
    my $v = $in->[$x];
    $exact->[0]  += $v / 4;
    $exact->[-1] -= $v * $v if $v % 3;
    $single->[0] += $v % 5 / 2;
    $count->[0]++ if $v > 2;
    $signed->[0] += $x % 7 - 3;
    return if $x % 2;
    $untyped->[0] -= $x;
    $untyped->[1] += 0.125;
}
