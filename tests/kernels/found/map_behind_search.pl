# args: v=[4,5]
use v5.36;
use List::Util qw(all);
use PerCUDA;

sub lengthened :Kernel ($v) {
    my $are_small = all { $_ < 0 } 1, map { $_ // 0 } @$v[ 1 .. 3 ];
    return $are_small ? 1 : 0, scalar @$v;
}
