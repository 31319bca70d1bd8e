# args: left:f=iota:131x19 right:f=iota:19x35 out:f=zeros:131x35 n=19
# args: left:d=iota:9x40 right:d=iota:40x130 out:d=zeros:9x130 n=33
# args: left:f16=iota:5x3 right:C=iota:3x7 out:d=zeros:5x7 n=3
use v5.36;
use PerCUDA;

# The sum of tenths shows any change in the order of the trips.
sub product :Kernel(size => 'out') ($left, $right, $out, $n) {
    my $sum = 0.1;
    for (my $k = 0; $k < $n; $k++) {
        $sum = $sum + $left->[$x][$k] * $right->[$k][$y];
    }
    $out->[$x][$y] = $sum;
}
