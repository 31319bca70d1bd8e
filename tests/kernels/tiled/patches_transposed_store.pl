# args: in:d=iota:35x2x21 out:d=zeros:21x2x35
use v5.36;
use PerCUDA;

sub transposed_store :Kernel(size => 'in') ($in, $out) {
    $out->[$z][$y][$x] = $in->[$x][$y][$z] + $y / 2;
}
