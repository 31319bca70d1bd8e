# args: i=0
use v5.36;
use PerCUDA;

sub kept :Kernel ($i) {
    return grep { !$i++ } $i, 1;
}
