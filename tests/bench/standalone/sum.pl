# bench: v:f=random:268435456 total:d=zeros:1
use v5.36;
use PerCUDA;

sub sum :Kernel(size => 'v', fast => 1) ($v, $total) {
    $total->[0] += $v->[$x];
}
