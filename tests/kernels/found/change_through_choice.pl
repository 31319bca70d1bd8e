# args: v=[1,2] w=[3]
use v5.36;
use PerCUDA;

sub bump :Kernel ($v, $w) {
    $_++ for @$v > 1 ? @$v : @$w;
    return;
}
