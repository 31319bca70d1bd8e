# args: v=[1,2,3,4] total=[0]
# error: race
# engines: interp
use v5.36;
use PerCUDA ':block';

sub atomic_beside_product :Kernel(size => 'v') ($v, $total) {
    atomic_add($total->[0], $v->[$x]);    # <- error
    $total->[0] *= 2;
}
