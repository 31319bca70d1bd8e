# args: in:d=iota:19x1100 out:d=zeros:19x1100 n=19
# args: in:f=iota:5x2 out:f=zeros:5x2 n=5
use v5.36;
use PerCUDA;

# A recursive filter along each row and back again, which reads what it has just stored.
sub filter :Kernel(size => ['n']) ($in, $out, $n) {
    my ($before, $top) = (0, $#{ $in->[0] });
    for my $k (2 .. $top) {
        $out->[$x][$k] = 0.3 * $in->[$x][$k] + 0.2 * $before + 0.4 * $out->[$x][ $k - 2 ];
        $before = $in->[$x][$k] - $out->[$x][$k] / 9;
    }
    for my $k (reverse 0 .. $top - 1) {
        $out->[$x][$k] -= 0.7 * $out->[$x][ $k + 1 ];
    }
}
