# args: v=[3,1,2]
# args: v:i=[3,1,2]
use v5.36;
use PerCUDA;

sub clear ($v, $at) {
    return if $at < 0;
    $v->[$at] = 0;
    return clear($v, $at - 1);
}

sub total :Kernel ($v) {
    my $sum = 0;
    for my $item (sort { $a <=> $b } @$v) {
        $sum += $item;
        clear($v, $#$v);
    }
    return $sum;
}
