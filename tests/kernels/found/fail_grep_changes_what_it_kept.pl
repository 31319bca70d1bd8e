# args: v=[3,1,2]
# error: not supported: changing a variable or an element while a list holds it
use v5.36;
use PerCUDA;

sub marks :Kernel ($v) {
    my @kept = grep { $v->[0] = $_ } @$v;    # <- error
    return @kept;
}
