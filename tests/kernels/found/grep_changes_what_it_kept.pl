# args: v=[3,1,2]
use v5.36;
use PerCUDA;

sub marks :Kernel ($v) {
    my @kept = grep { $v->[0] = $_ } @$v;
    return @kept;
}
