# args: at:l=iota:3x7x90 v:d=iota:50 out:q=zeros:3x7
use v5.36;
use PerCUDA;

# Two axes, a subscript that is loaded and checked, and a sum that could overflow.
sub gathered :Kernel(size => 'out') ($at, $v, $out) {
    my ($sum, $row) = (0, $at->[$x][$y]);
    for my $k (0 .. $#$row) {
        $sum += $row->[$k] if $v->[ $row->[$k] % 50 ] > 20;
    }
    $out->[$x][$y] = $sum;
}
