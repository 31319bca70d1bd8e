# args: in:i=[[3,8,-5],[10,7,1]] out:d=zeros:2x3x6 scale=4
# An inner my hides an outer variable, a parameter or $x until its block ends, and not in its own initialiser.
## no critic (ProhibitReusedNames)
use v5.36;
use PerCUDA;

sub shadows :Kernel(size => 'in') ($in, $out, $scale) {
    my $cell  = $out->[$x][$y];
    my $value = $in->[$x][$y];
    {
        my $value = $value / 2;
        {
            my $value = $value + 100;
            $cell->[0] = $value;
        }
        $value *= 3;
        $cell->[1] = $value;
    }
    if ((my $scale = $scale - $value) > 0) { $cell->[2] = $scale }
    else                                   { $cell->[2] = $scale * 10 }

    my $i = 50;
    for my $i (1 .. 3) { $cell->[3] += $i * $value }
    for my $y (5 .. 6) { $cell->[4] += $y * ($x + 1) }

    my $x = $x * 1000 + 0.5;
    $cell->[5] = $x + $y + $i + $value * $scale;
}
