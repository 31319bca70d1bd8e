# args: v=[1,2,3]
# error: Too many arguments
use v5.36;
use PerCUDA;

sub call :Kernel ($v) {
    my $add = sub ($p, $q) { $p + $q };    # <- error
    return $add->(@$v);                    # <- error
}
