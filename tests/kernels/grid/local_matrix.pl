# args: in:d=iota:4x5 out:d=zeros:4x5
# A local array of rows, as filters are written.
use v5.36;
use PerCUDA;

sub convolve :Kernel(size => 'in') ($in, $out) {
    my @weights = ([ 1, 2, 1 ], [ 0, 0.5, 0 ], [ -1, -2, -1 ]);
    for my $i (0 .. $#weights) {
        for my $j (0 .. $#{ $weights[$i] }) {
            $out->[$x][$y] += $weights[$i][$j] * $in->[ ($x + $i - 1) % @$in ][ ($y + $j - 1) % 5 ];
        }
    }
}
