# args: in:f=iota:24x40 out:f=zeros:24x40
# error: out of range|uninitialized
use v5.36;
use PerCUDA;

sub past_the_end :Kernel(size => 'out') ($in, $out) {
    $out->[$x][$y] = $in->[$x][ $y + 1 ] * 2;    # <- error
}
