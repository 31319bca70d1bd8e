# args: in:d=[[1,2],[3,4]] out:d=zeros:2
# error: rank|dimension|array
# Perl would add the row's address.
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'out') ($in, $out) {
    $out->[$x] = $in->[$x] + 1;    # <- error
}
