# args: in:i=iota:301 left:i=iota:301 energy:d=[0.1] bins:f=zeros:5
# args: in:d=[0.5,2] left:i=[0,0] energy:d=[0] bins:f=zeros:5
# The number of a cell's terms depends on data, and on an element that the cell itself counts down.
use v5.36;
use PerCUDA;

sub pairs :Kernel(size => 'in') ($in, $left, $energy, $bins) {
    for my $other ($x + 1 .. $#$in) {
        my $distance = abs($in->[$x] - $in->[$other]);
        $energy->[0] += 1 / $distance if $distance < 200;
    }
    while ($left->[$x] > 0) {
        $left->[$x] -= 7;
        $bins->[ $left->[$x] % 5 ] += $in->[$x] / 3;
    }
}
