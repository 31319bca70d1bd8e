# args: in:s=iota:19x48 weights:f=iota:3x3 out:f=zeros:19x48
use v5.36;
use PerCUDA;
use List::Util qw(max min);

sub clamped :Kernel(size => 'out') ($in, $weights, $out) {
    my $sum = 0;
    for my $i (-1 .. 1) {
        for (my $j = -1; $j <= 1; $j++) {
            my $column = $y + $j;
            next if $column < 0 || $column > $#{ $in->[0] };
            $sum += $weights->[ $i + 1 ][ $j + 1 ] * $in->[ max(0, min($#$in, $x + $i)) ][$column];
        }
    }
    $out->[$x][$y] = $sum;
}
