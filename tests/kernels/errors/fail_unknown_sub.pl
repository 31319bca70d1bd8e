# args: out:d=zeros:2
# error: smooth
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'out') ($out) {
    $out->[$x] = smooth($x);
    #            ^ error
}
