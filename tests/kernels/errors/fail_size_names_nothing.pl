# args: out:d=zeros:2
# error: output
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'output') ($out) {
    $out->[$x] = 1;
}
