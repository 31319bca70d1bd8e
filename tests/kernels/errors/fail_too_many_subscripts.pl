# args: in:d=[1,2] out:d=zeros:2
# error: rank|dimension|not an array|ARRAY ref
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'out') ($in, $out) {
    $out->[$x] = $in->[$x][0];    # <- error
}
