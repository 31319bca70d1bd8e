# args: v:f=[-4.3,0.7,1.1,9.9] scale=-7.4 out:d=zeros:4x2
# A product is rounded before it is added, even behind a minus sign, and beside one that is exact.
use v5.36;
use PerCUDA;

sub negated_product :Kernel(size => 'v') ($v, $scale, $out) {
    $out->[$x][0] = -95.200000000000017 - -($v->[$x] * $scale);
    $out->[$x][1] = $v->[$x] * $v->[0] + 0.1;
}
