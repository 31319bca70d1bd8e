# args: m:i=[[3,-1,4],[1,5,9],[0,0,0]] out:d=zeros:3x6
# List::Util's functions that take a block.
use v5.36;
use PerCUDA;
use List::Util qw(all any first none notall reduce);

sub searches :Kernel(size => 'm', dim => 1) ($m, $out) {
    my ($items, $row) = ($m->[$x], $out->[$x]);
    $row->[0] = (any { $_ < 0 } @$items)   ? 1 : 0;
    $row->[1] = (all { $_ > 0 } @$items)   ? 1 : 0;
    $row->[2] = (none { $_ } @$items)      ? 1 : 0;
    $row->[3] = (notall { $_ } @$items)    ? 1 : 0;
    $row->[4] = (first { $items->[$_] > 3 } 0 .. $#$items) // -1;
    $row->[5] = reduce { $a * 10 + $b } @$items;
}
