# args: in:f=iota:4x5 weights:f=iota:3x3 out:f=zeros:4x5
# odd: in:f=random:8191x8193 weights:f=random:3x3 out:f=zeros:8191x8193
use v5.36;
use PerCUDA;

sub blur :Kernel(size => 'out') ($in, $weights, $out) {
    my $sum = 0;
    for my $i (-1 .. 1) {
        for my $j (-1 .. 1) {
            my ($row, $column) = ($x + $i, $y + $j);
            next if $row < 0 || $column < 0 || $row > $#$in || $column > $#{ $in->[0] };
            $sum += $weights->[ $i + 1 ][ $j + 1 ] * $in->[$row][$column];
        }
    }
    $out->[$x][$y] = $sum;
}
