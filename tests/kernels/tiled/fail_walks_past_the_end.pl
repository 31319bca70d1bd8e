# args: at:l=iota:5x300 v:d=iota:1000 out:d=zeros:5
# error: out of range
use v5.36;
use PerCUDA;

# The helpers must not load what the check keeps the cell from.
sub past_the_end :Kernel(size => 'out') ($at, $v, $out) {
    my $sum = 0;
    $sum += $v->[ $at->[$x][$_] < 1000 ? $at->[$x][$_] : 1e15 ] for 0 .. $#{ $at->[0] };    # <- error
    $out->[$x] = $sum;
}
