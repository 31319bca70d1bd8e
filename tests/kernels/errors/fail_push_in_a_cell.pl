# args: v=[1,2] out=[]
# error: not supported
use v5.36;
use PerCUDA;

sub collect :Kernel(size => 'v') ($v, $out) {
    push @$out, $v->[$x];    # <- error
}
