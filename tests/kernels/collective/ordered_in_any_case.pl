# args: in:i=iota:5003 even:d=[0.1] odd:d=[0.2] mixed:d=[0.1,0.3,0] k=1
# Updates that cannot wait for a fold: of one array or another, and of an array that cells read too.
use v5.36;
use PerCUDA;

sub awkward :Kernel(size => 'in') ($in, $even, $odd, $mixed, $k) {
    my $either = $x % 2 ? $odd : $even;
    $either->[0] += $in->[$x] / 7;
    $mixed->[0]  += $in->[$x] * $mixed->[$k];
}
