# args: v:f=iota:5003 mean=2500
# bench: v:f=random:268435456 mean=0.5
use v5.36;
use PerCUDA;

sub total :Kernel ($v, $mean) {
    my $sum = 0;
    $sum += ($_ - $mean) / 3 for @$v;    # <- parallel
    return $sum;
}
