# args: in:i=[0,1,2,5] out:d=zeros:4x6
# Local arrays in each spelling, copied by value, and fresh on each trip of a loop.
use v5.36;
use PerCUDA;

sub tables :Kernel(size => 'in') ($in, $out) {
    my ($v, $row) = ($in->[$x], $out->[$x]);
    my @counting = (1 .. 4);
    my @copy     = @counting;
    my @pattern  = (0.5, $v) x 2;
    my $anonymous = [ 7, $v, 9 ];
    $copy[0] = 50;
    $row->[0] = $counting[0] + $copy[0] + $copy[-1];
    $row->[1] = $pattern[ $v % @pattern ];
    $row->[2] = $anonymous->[1] * @$anonymous + $#counting;
    $row->[3] = $counting[$v] // -1;
    for my $trip (1 .. 3) {
        my @fresh = (0, 0);
        $row->[4] += ++$fresh[ $trip % 2 ];
    }
    @copy = (9, 8, 7, 6);
    $row->[5] = $copy[1];
}
