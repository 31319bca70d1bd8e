# args: in:d=[1,-1,2] out:d=zeros:3
# error: uninitialized
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'in') ($in, $out) {
    my $root;
    $root = sqrt $in->[$x] if $in->[$x] > 0;
    $out->[$x] = $root * 2;    # <- error
}
