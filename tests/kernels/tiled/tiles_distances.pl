# args: p:f=iota:37x21 q:f=iota:70x21 out:f=zeros:37x70
use v5.36;
use PerCUDA;

sub distances :Kernel(size => 'out') ($p, $q, $out) {
    my $point = $p->[$x];
    my $sum   = 0;
    for my $k (0 .. $#$point) {
        $sum += ($point->[$k] / 7 - $q->[$y][$k])**2;
    }
    $out->[$x][$y] = sqrt $sum;
}
