# args: v:d=[1,2]
# error: out of range: \$v is a typed array
use v5.36;
use PerCUDA;

sub grow :Kernel ($v) {
    push @$v, 3;    # <- error
    return;
}
