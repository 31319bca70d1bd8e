# args: in:d=[2,0.5] out:d=zeros:2
# error: Illegal division by zero
# Under `use integer` a half is zero.
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'in') ($in, $out) {
    use integer;
    $out->[$x] = 10 / $in->[$x];    # <- error
}
