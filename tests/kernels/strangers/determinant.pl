# args: m=[[2,-3,1,5],[4,0,-2,1],[1,1,3,-4],[0,6,2,2]]
use strict;
use PerCUDA;

sub det :Kernel {
    my $m = shift;
    return $m->[0][0] if @$m == 1;
    my $sum = 0;
    for my $c (0..$#$m) {
        my @minor = map { [ @$_[0..$c-1, $c+1..$#$_] ] } @$m[1..$#$m];
        $sum += (-1)**$c * $m->[0][$c] * det(\@minor);
    }
    $sum;
}
