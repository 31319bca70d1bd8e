# args: v:d=iota:70 w:d=zeros:70 nan_at=-1
# args: v:d=iota:70 w:d=zeros:70 nan_at=33
# A grid that gives up has not doubled a typed array twice, and fused loops keep their order.
use v5.36;
use PerCUDA;
use List::Util 'max';

sub typed_in_place :Kernel ($v, $w, $nan_at) {
    my $greatest = 0;
    for my $i (0 .. $#$v) {    # <- parallel
        $v->[$i] = 2 * $v->[$i] + 1;
        $greatest = max($greatest, $i == $nan_at ? -sin 9**9**9 : 100 - $i);
    }
    $v->[3] = -$v->[4];
    $w->[$_] = $v->[$_] / 4 for 0 .. $#$v;    # <- parallel
    my $above = 0;
    for my $value (@$w) {    # <- parallel
        $value = int $value;
        $above++ if $value > 9;
    }
    return ($greatest, $above, $w->[5]);
}
