# args: v=[1,2] typed:C=[3,4] n=0
# args: v=[1,2] typed:C=[3,4] n=1
use v5.36;
use PerCUDA;

sub alias_of_typed_or_not :Kernel ($v, $typed, $n) {
    my $either = $n ? $v : $typed;
    my $first  = \$either->[0];
    $v->[0] = $typed->[0] = 7.5;
    return $$first;
}
