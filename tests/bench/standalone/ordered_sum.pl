# bench: v:f=random:268435456 total:d=zeros:1
use v5.36;
use PerCUDA;

sub ordered_sum :Kernel(size => 'v') ($v, $total) {
    $total->[0] += $v->[$x];
}
