# args: p:d=iota:40x20 q:d=iota:20x40 out:d=zeros:40x40
# error: Illegal division by zero
use v5.36;
use PerCUDA;

# Many cells fail, at different trips.
sub in_loop :Kernel(size => 'out') ($p, $q, $out) {
    my $sum = 0;
    for my $k (0 .. $#$q) {
        $sum += 1 / ($p->[$x][$k] - $q->[$k][$y] - 333);    # <- error
    }
    $out->[$x][$y] = $sum;
}
