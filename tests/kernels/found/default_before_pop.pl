# args: v=[1,2,3]
# The value is found before the target's subscript shortens its array.
use v5.36;
use PerCUDA;

sub move :Kernel ($v) {
    my @out;
    $out[ pop(@$v) % 2 ] = $v->[-1] // 9;
    return @out;
}
