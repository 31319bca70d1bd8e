# args: hits:i=zeros:8
# Without srand, the cells draw different numbers: each eighth of the range is hit.
use v5.36;
use PerCUDA;

sub spread :Kernel(size => 2000) ($hits) {
    $hits->[ rand 8 ] |= 1;
}
