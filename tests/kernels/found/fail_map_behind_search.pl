# args: v=[1,0]
# error: Illegal division by zero
use v5.36;
use List::Util qw(first);
use PerCUDA;

sub inverse :Kernel ($v) {
    return first { $_ > 0 } map { 1 / $_ } @$v;    # <- error
}
