# args: out:d=zeros:2
# error: \@out
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'out') ($out) {
    $out[$x] = 1;    # <- error
}
