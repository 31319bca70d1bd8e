# args: in:i=iota:150x301 bins:d=zeros:7 rows:f=zeros:150x2 counts:f=[0,0.1,16777210] rates:d=[1,1]
# args: in:d=[[0.1,0.2],[0.3,5]] bins:d=[0.1] rows:f=zeros:2x2 counts:f=[0,0,0] rates:d=[0,2]
# Each computed element takes its terms in perl's order.
use v5.36;
use PerCUDA;

sub binned :Kernel(size => 'in') ($in, $bins, $rows, $counts, $rates) {
    my $v   = $in->[$x][$y];
    my $row = $rows->[$x];
    $bins->[ $v * $v % @$bins ] += $v / 7 if $y % 4;
    $bins->[-1] -= 0.1;
    $row->[ $y % 2 ] += $v / 3;
    $counts->[ $v % 3 ]++;
    $rates->[ $x % 2 ] *= 1 + 1 / ($v + 9);
}
