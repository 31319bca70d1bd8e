# args: in:d=[1,2,3] next:i=[0] out:d=zeros:3
# error: race
# A shared count is safe only while its value is not used.
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'in') ($in, $next, $out) {
    $out->[ $next->[0]++ ] = $in->[$x];    # <- error
}
