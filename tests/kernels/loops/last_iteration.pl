# args: v:C=[90,1]
# Every iteration stores to one element, so the last is left to serial code, which must go on from the right count.
use v5.36;
use PerCUDA;

sub last_iteration :Kernel ($v) {
    my $count = 0;
    while ($count < 3) {
        $v->[ 128 % @$v ] = 1;
        $count++;
    }
    return $count;
}
