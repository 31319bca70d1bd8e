# args: in:d=iota:5003 top:d=[-1] low:d=[9,9,9] visits:i=zeros:5003 sum:d=[0.1] gap=4000
# args: in:d=iota:5003 top:d=[-1] low:d=[9,9,9] visits:i=zeros:5003 sum:d=[0.1] gap=9000
# List::Util's `max` and `min` forget what came before a NaN. No other change may happen twice.
use v5.36;
use PerCUDA;
use List::Util qw(max min);

sub extremes :Kernel(size => 'in') ($in, $top, $low, $visits, $sum, $gap) {
    my $v = $x == $gap ? 9**9**9 - 9**9**9 : 6000 - $in->[$x];
    $top->[0] = max($top->[0], $v);
    $low->[ $x % 3 ] = min(-$v, $low->[ $x % 3 ]);
    $visits->[$x]++;
    $sum->[0] += $in->[$x] / 3;
}
