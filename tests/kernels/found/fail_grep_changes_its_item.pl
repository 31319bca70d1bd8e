# args: i=0
# error: not supported: changing a variable or an element while a list holds it
use v5.36;
use PerCUDA;

sub kept :Kernel ($i) {
    return grep { !$i++ } $i, 1;    # <- error
}
