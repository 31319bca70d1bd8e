# args: v=[1,2,-9223372036854775807] total:f=[1] out=[] n=2
use v5.36;
use PerCUDA;

sub update_after_widening :Kernel(size => 'v') ($v, $total, $out, $n) {
    $total->[0] *= 2;
    $out->[$x] = ($v->[$x] / $n - $n * 3) % 7;
    return;
}
