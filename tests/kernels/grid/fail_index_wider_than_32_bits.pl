# args: at:q=[0,4294967297] in:d=[1,2] out:d=zeros:2
# args: at:Q=[0,9223372036854775807] in:d=[1,2] out:d=zeros:2
# args: at:d=[0,1e18] in:d=[1,2] out:d=zeros:2
# error: out of range
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'at') ($at, $in, $out) {
    $out->[$x] = $in->[ $at->[$x] ] + 1;    # <- error
}
