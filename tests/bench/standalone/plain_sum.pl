# bench: v:f=random:268435456 total:d=zeros:1
use v5.36;
use PerCUDA;

sub sum :Kernel ($v, $total) {
    my $sum = 0;
    $sum += $_ for @$v;
    $total->[0] = $sum;
    return;
}
