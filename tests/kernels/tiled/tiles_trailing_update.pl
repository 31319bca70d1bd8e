# args: m:d=iota:90x90 n=53 from=5 to=37
use v5.36;
use PerCUDA;

# A step of a blocked factorisation: the loop reads the array that the cells store to.
sub trailing_update :Kernel(size => [ 'n', 'n' ]) ($m, $n, $from, $to) {
    my $sum = $m->[ $x + $to ][ $y + $to ];
    $sum -= 0.1 * $m->[ $x + $to ][$_] * $m->[$_][ $y + $to ] for $from .. $to - 1;
    $m->[ $x + $to ][ $y + $to ] = $sum;
}
