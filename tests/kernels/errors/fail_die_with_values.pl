# args: in:d=[1,-2.5,-3] out:d=zeros:3
# error: cell 1 holds -2\.5
## no critic (RequireCarping)
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'in') ($in, $out) {
    $in->[$x] >= 0 or die "cell $x holds $in->[$x]";    # <- error
    $out->[$x] = 1;
}
