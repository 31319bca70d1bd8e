# args: v=[1,2,3] count=[0] scale=2.5
use v5.36;
use PerCUDA;

sub impossible ($value) { return $value % 0 }

# The remainder is dead code, but the choice that reads it is not.
sub counted :Kernel(size => 'v') ($v, $count, $scale) {
    $scale = $scale || impossible($x);
    $count->[0]++;
    return;
}
