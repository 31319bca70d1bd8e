# args: out:d=zeros:2
# error: precison
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'out', precison => 'single') ($out) {    # <- error
    $out->[$x] = 1;
}
