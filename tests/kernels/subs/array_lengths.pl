# args: v=[1,2,3,4,5]
# Setting $#array, emptying and exists. Elements that were cut off do not come back.
use v5.36;
use PerCUDA;

sub lengths :Kernel ($v) {
    my @cut = @$v;
    $#cut = 1;
    $#cut = 3;
    my @gone = @$v;
    undef @gone;
    $gone[2] = 7;
    my @below = @$v;
    $#below = -5;
    my @holes = @$v;
    undef $holes[1];
    my @sparse;
    $sparse[2] = 7;
    $#{$v} -= 2;
    return (\@cut, \@gone, \@below, \@holes, map { exists $sparse[$_] } 1, 2, 9);
}
