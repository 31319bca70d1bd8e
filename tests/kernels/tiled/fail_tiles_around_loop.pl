# args: p:d=iota:40x20 out:d=zeros:40x40 row=9
# args: p:d=iota:40x20 out:d=zeros:40x40 row=39
# error: Can't take sqrt of
use v5.36;
use PerCUDA;

# The first cell to fail does so before the loop in one call, and after it in the other.
sub around_loop :Kernel(size => 'out') ($p, $out, $row) {
    my $sum = sqrt($row - $x - $y / 64);    # <- error
    $sum += $p->[$x][$_] * $p->[$y][$_] for 0 .. $#{ $p->[0] };
    $out->[$x][$y] = sqrt(5e6 - $sum);      # <- error
}
