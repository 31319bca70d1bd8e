# args: rows=[[1,2],[],[0,1,2,3],[3]] v=[0.5,1.5,2.5,3.5]
# args: rows=[[1,2],[0,3]] v=[1,2,3,4]
use v5.36;
use PerCUDA;

sub spread :Kernel ($rows, $v) {
    for (1 .. 3) {
        my @next = @$v;
        for my $row (0 .. $#$rows) {    # <- parallel
            my $sum = 0;
            $sum += $v->[$_] / 2 for @{ $rows->[$row] };
            $next[$row] = $sum;
        }
        $v = \@next;
    }
    return $v;
}
