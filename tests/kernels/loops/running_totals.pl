# args: v:q=iota:70 sums:q=zeros:70 before:q=zeros:75
# args: v:C=iota:20 sums:q=zeros:20 before:d=zeros:25
# args: v=[1,2,3,4] sums=[0,0,0,0] before=[9,9,9,9,9,9,9,9,9]
# Totals that go straight from one array into another.
use v5.36;
use PerCUDA;

sub running_totals :Kernel ($v, $sums, $before) {
    my $total = 0;
    $sums->[$_] = $total += $v->[$_] for 0 .. $#$v;    # <- parallel
    my $earlier = 3;
    for my $i (1 .. $#$v) {                            # <- parallel
        $before->[ $i + 2 ] = $earlier;
        $earlier += $v->[ $i - 1 ];
    }
    return ($total, $earlier);
}
