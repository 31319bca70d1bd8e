# args: weights:d=[1.5,2,-0.5,4,900] out:d=zeros:5
# args: weights:i=[3,1,4,1,5,9,2,6,5,3,5,8,9,7,9,3,2,3,8,4,6,2,6,4,3,3,8,3,2,7,9,5,-1] out:d=zeros:33
# error: a weight is negative
# die stops the kernel with its message; of two cells that die, the first in perl's order is reported.
## no critic (RequireCarping)
use v5.36;
use PerCUDA;

sub to_percent :Kernel(size => 'weights') ($weights, $out) {
    die "a weight is too large" if $weights->[$x] > 100;
    die "a weight is negative"  if $weights->[$x] < 0;    # <- error
    $out->[$x] = $weights->[$x] * 100;
}
