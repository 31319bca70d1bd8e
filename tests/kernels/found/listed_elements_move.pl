# args: v=[1,2,3,4] how=0
# args: v=[1,2,3,4] how=1
# args: v=[1,2,3,4] how=2
# args: v=[1,2,3,4] how=3
# args: v=[1,2,3,4] how=4
# args: v=[1,2,3,4] how=5
use v5.36;
use PerCUDA;

sub moves :Kernel ($v, $how) {
    my @seen;
    if ($how == 0) { push @$v,    $_ for @$v[ -2, -1 ] }
    if ($how == 1) { unshift @$v, $_ for reverse @$v }
    if ($how == 2) { @seen = map { shift(@$v) + $_ } @$v[ 1 .. $how ] }
    if ($how == 3) { @seen = grep { $_ } @$v[ -1 .. $how + 1 ] }
    if ($how == 4) { @seen = map { $_ } @$v, $v->[$how] }
    if ($how == 5) { push @$v, $_ // 1 for reverse @$v[ 1 .. $how ] }
    return @seen;
}
