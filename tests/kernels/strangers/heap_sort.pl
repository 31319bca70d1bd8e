# args: list=[4,65,2,-31,0,99,2,83,782,1.5]
use strict;
use PerCUDA;

sub swap { @_[0, 1] = @_[1, 0] }

sub sift_down {
    my ($a, $root, $end) = @_;
    while ((my $child = 2 * $root + 1) <= $end) {
        $child++ if $child < $end && $a->[$child] < $a->[$child + 1];
        last unless $a->[$root] < $a->[$child];
        swap($a->[$root], $a->[$child]);
        $root = $child;
    }
}

sub heap_sort :Kernel {
    my ($list) = @_;
    sift_down($list, $_, $#$list) for reverse 0 .. @$list / 2 - 1;
    for (my $end = $#$list; $end > 0; ) {
        swap(@$list[0, $end]);
        sift_down($list, 0, --$end);
    }
    return;
}
