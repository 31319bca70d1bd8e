# args: v:f=iota:5003 mean=2500 divisor=3
# bench: v:f=random:268435456 mean=0.5 divisor=3
use v5.36;
use PerCUDA;

sub total :Kernel ($v, $mean, $divisor) {
    my $sum = 0;
    $sum += ($_ - $mean) / $divisor for @$v;    # <- parallel
    return $sum;
}
