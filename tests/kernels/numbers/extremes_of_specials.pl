# args: in:d=[1e308,1] out:d=zeros:2x4 big:q=zeros:2
# min and max depend on where a NaN stands, and return a large integer whole.
use v5.36;
use PerCUDA;
use List::Util qw(max min);

sub extremes :Kernel(size => 'in') ($in, $out, $big) {
    my $gap = $in->[$x] * 10 - $in->[$x] * 10;
    $out->[$x][0] = max($gap, 1);
    $out->[$x][1] = max(1,    $gap);
    $out->[$x][2] = min($gap, 1);
    $out->[$x][3] = min(1,    $gap);
    $big->[$x]    = max(9007199254740993 + 2 * $x, 5);
}
