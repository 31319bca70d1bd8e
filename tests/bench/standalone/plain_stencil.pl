# bench: in:f=random:8192x8192 out:f=zeros:8192x8192
use v5.36;
use PerCUDA;

sub stencil :Kernel ($in, $out) {
    for my $i (1 .. $#$in - 1) {
        for my $j (1 .. $in->[0]->$#* - 1) {
            $out->[$i][$j] = ($in->[ $i - 1 ][$j] + $in->[ $i + 1 ][$j] + $in->[$i][ $j - 1 ] + $in->[$i][ $j + 1 ]) / 4;
        }
    }
}
