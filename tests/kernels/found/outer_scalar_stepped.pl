# args: v=[1,1,1]
# An outer scalar that is assigned once has had a value before.
use v5.36;
use PerCUDA;

my $total = 5;

sub step :Kernel ($v) {
    $v->[1] -= $total--;
    return $total;
}
