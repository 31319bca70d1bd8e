# bench: bytes:C=random:268435456 counts:i=zeros:256
use v5.36;
use PerCUDA;

sub histogram :Kernel(size => 'bytes') ($bytes, $counts) {
    $counts->[ $bytes->[$x] ]++;
}
