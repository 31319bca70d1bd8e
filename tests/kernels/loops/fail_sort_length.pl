# args: v:d=[3,1,2] out:d=zeros:4
# error: a typed array keeps its shape
# engines: cpu gpu
use v5.36;
use PerCUDA;

sub sort_length :Kernel ($v, $out) {
    @$out = sort { $a <=> $b } @$v;    # <- error
    return;
}
