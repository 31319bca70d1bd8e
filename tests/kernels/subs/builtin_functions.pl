# args: v=[2.5,-0.5,7,-3.25]
# The functions of `builtin` take one operand, as `sqrt` does, and its `false` is the empty string.
use v5.36;
use PerCUDA;
use experimental 'builtin';
use builtin qw(true false ceil floor indexed);

sub rounded :Kernel ($v) {
    my @ends = map { (floor($_), ceil $_ * 3) } @$v;
    return (@ends, true, false, length(false), floor(@$v), indexed(@$v), scalar(my @none = indexed()));
}
