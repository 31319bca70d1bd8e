# args: n=1
# error: recursion
use v5.36;
use PerCUDA;
use warnings FATAL => 'recursion';

sub spin :Kernel ($n) {
    my $again = sub ($k) { [ __SUB__->($k + 1) ] };    # <- error
    return $again->($n);
}
