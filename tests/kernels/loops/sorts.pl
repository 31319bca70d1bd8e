# args: v:d=[3,-1,2.5,8,0,2.5] out:d=zeros:6 back=1
# args: v:i=[3,-1,2,8,0,2] out:d=zeros:6 back=0
# args: v:f=[3,-1,2.5] out=[7,7,7,7,7] back=1
# args: v:q=[3,-9223372036854775807,5] out=[] back=1
# args: v=[3,-1,2.5] out:f=zeros:3 back=0
# A typed array is sorted where it is, into a list, or into another.
use v5.36;
use PerCUDA;

sub sorts :Kernel ($v, $out, $back) {
    my @up = sort { $a <=> $b } @$v;    # <- parallel
    @$v = sort { $b <=> $a } @$v if $back;
    my $first = $v->[0];
    @$out = sort { $a <=> $b } @$v;
    return (\@up, $first, $out->[-1]);
}
