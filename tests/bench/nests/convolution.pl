# A convolution layer of 3 x 3 filters on a batch of pictures, with a bias and a ReLU.
# args: batch=2 filters=3 channels=2 h=5 w=7 in:d=iota:2x2x7x9 weight:d=iota:3x2x3x3 bias:d=iota:3 out:d=zeros:2x3x5x7
# bench: batch=8 filters=64 channels=48 h=56 w=56 in:d=random:8x48x58x58 weight:d=random:64x48x3x3 bias:d=random:64 out:d=zeros:8x64x56x56
use v5.36;
use PerCUDA;

## no critic (ProhibitDeepNests)
sub convolution :Kernel ($batch, $filters, $channels, $h, $w, $in, $weight, $bias, $out) {
    for my $n (0 .. $batch - 1) {
        for my $f (0 .. $filters - 1) {
            for my $row (0 .. $h - 1) {
                for my $col (0 .. $w - 1) {
                    my $sum = $bias->[$f];
                    for my $c (0 .. $channels - 1) {
                        for my $dy (0 .. 2) {
                            for my $dx (0 .. 2) {
                                $sum += $in->[$n][$c][ $row + $dy ][ $col + $dx ] * $weight->[$f][$c][$dy][$dx];
                            }
                        }
                    }
                    $out->[$n][$f][$row][$col] = $sum > 0 ? $sum : 0;
                }
            }
        }
    }
    return;
}
