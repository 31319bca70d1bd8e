# args: v:d=[1,2.5,-7] out:f=zeros:3
# args: v=[1,2.5,700] out:C=zeros:3
# A list that is assigned to a typed array passes its store rule.
use v5.36;
use PerCUDA;

sub typed_list_assignment :Kernel ($v, $out) {
    @$out = map { $_ / 3 } @$v;
    return $out->[1] * 3;
}
