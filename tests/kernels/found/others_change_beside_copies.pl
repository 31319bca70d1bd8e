# args: m=[[3,1,2],[0,2,2],[1,1,0]] bins=[0,0,0,0]
# args: m:i=[[3,1,2],[0,2,2],[1,1,0]] bins:i=[0,0,0,0]
use v5.36;
use List::Util qw(max);
use PerCUDA;

sub beside :Kernel ($m, $bins) {
    my ($first, $at, @sums) = ($m->[0], 0);
    $bins->[$_]++ for sort { $a <=> $b } @$first;    # <- parallel
    $m->[1][ $at++ ] = $_ for sort { $b <=> $a } @$first;
    for my $row (keys @$m) {
        $sums[$row] += $_ for grep { $_ > 0 } $m->[$row]->@*;
    }
    return @sums, max($bins->[0], 1) + ($bins->[1] = 9);
}
