# args: v=[3,1,2,1] places=[0,1,2,3]
# args: v:i=[3,1,2,1] places:i=[0,1,2,3]
use v5.36;
use PerCUDA;

sub tally :Kernel ($v, $places) {
    my $counts = @$places ? $v : $places;
    $counts->[$_]++ for sort { $a <=> $b } @$v;
    return;
}
