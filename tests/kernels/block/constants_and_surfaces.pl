# These two kinds change no result, so perl is the reference. What is not stored to stays as it was.
# args: weights:f=[0.5,2,0.25] offsets:c=[[1,2],[3,-4]] line:C=iota:9 plane:d=iota:6x9 solid:f16=iota:2x6x9
# args: weights=[1,2,3] offsets=[[1,2],[3,-4]] line:i=iota:9 plane=iota:6x9 solid:f=iota:2x6x9
use v5.36;
use PerCUDA;

sub kinds :Kernel(size => 'plane', memory => [weights => 'constant', offsets => 'constant', line => 'surface', plane => 'surface', solid => 'surface']) ($weights, $offsets, $line, $plane, $solid) {
    return if $y == 4;
    my $sum = 0;
    $sum += $_ * $y for @$weights;
    my $row = $plane->[$x];
    $row->[$y]           = $sum + $offsets->[ $x % 2 ][-1];
    $solid->[-1][$x][$y] = $sum;
    $line->[$y]          = 20 * $y if $x == 0;
}
