# args: v=[1,0,3,4] n=3
# args: v=[1,0,3,4] n=2
use v5.36;
use PerCUDA;

sub neighbours :Kernel ($v, $n) {
    my @counts = (0) x ($n + 1);
    for my $i (1 .. $n) {
        $counts[$i] = grep { $_ } $v->[ $i - 1 ], $v->[ $i + 1 ];
    }
    return @counts, scalar @$v;
}
