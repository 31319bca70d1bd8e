# args: from:f=iota:3x5 to:f=iota:5x4 out:f=zeros:3x4
# odd: from:f=random:2001x1999 to:f=random:1999x2003 out:f=zeros:2001x2003
use v5.36;
use PerCUDA;
use List::Util qw(min);

sub min_plus :Kernel(size => 'out') ($from, $to, $out) {
    my $best = 9**9**9;
    for my $k (0 .. $#$to) {
        $best = min($best, $from->[$x][$k] + $to->[$k][$y]);
    }
    $out->[$x][$y] = $best;
}
