# args: m:i=[[3,-1,4],[1,5,9]] out:d=zeros:2x8
# args: m:d=[[0.1,0.2,0.3],[-1.5,2,1e17]] out:d=zeros:2x8
# List::Util's sums and extremes, of written lists, rows and local arrays.
use v5.36;
use PerCUDA;
use List::Util qw(max min product sum sum0);

sub reductions :Kernel(size => 'm', dim => 1) ($m, $out) {
    my ($items, $row) = ($m->[$x], $out->[$x]);
    my @local = (2, $x, -0.5);
    $row->[0] = sum @$items;
    $row->[1] = product(@$items);
    $row->[2] = max(@$items) - min @$items;
    $row->[3] = sum(1, @local, $items->[0]) / @local;
    $row->[4] = max 0, min 4, $items->[2];
    $row->[5] = sum(1 .. $x) // -1;
    $row->[6] = sum0(1 .. $x) + product();
    $row->[7] = max() // -2;
}
