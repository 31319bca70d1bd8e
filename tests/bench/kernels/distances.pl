# args: p:f=iota:3x5 q:f=iota:4x5 out:f=zeros:3x4
# odd: p:f=random:4001x131 q:f=random:3999x131 out:f=zeros:4001x3999
use v5.36;
use PerCUDA;

sub distances :Kernel(size => 'out') ($p, $q, $out) {
    my $sum = 0;
    $sum += ($p->[$x][$_] - $q->[$y][$_])**2 for 0 .. $#{ $p->[$x] };
    $out->[$x][$y] = sqrt $sum;
}
