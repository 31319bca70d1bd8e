# args: left:f=iota:21x18 right:f=iota:18x37 out:f=iota:21x37 n=18
# args: left:s=iota:21x18 right:s=iota:18x37 out:q=iota:21x37 n=17
use v5.36;
use PerCUDA;

sub in_place :Kernel(size => 'out') ($left, $right, $out, $n) {
    for my $k (0 .. $n - 1) {
        $out->[$x][$y] += $left->[$x][$k] * $right->[$k][$y] * 1001;
    }
}
