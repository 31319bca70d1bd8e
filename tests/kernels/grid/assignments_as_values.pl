# args: in:i=[4,-3,0,9] out:d=zeros:4x9
# An assignment is a value and a place, and so is a conditional.
## no critic (ProhibitAmbiguousNames)
use v5.36;
use PerCUDA;

sub places :Kernel(size => 'in') ($in, $out) {
    my $row = $out->[$x];
    my ($low, $high) = (1, 2);
    ($in->[$x] > 0 ? $high : $low) = 50;
    ($x % 2 ? $row->[0] : $row->[1]) += $low - $high;
    (my $copy = $in->[$x]) *= 3;
    ($copy += 2) /= 4;
    $row->[2] = $row->[3] = $copy;
    $row->[4] = my $kept = $low + 1;
    $row->[5] = $kept;
    my $left = 3;
    while ((my $step = $left--) > 0) { $row->[6] += $step }
    $row->[7] = ($low ||= 8) + ($high &&= 9);
    $row->[8] = ++($low = 5);
}
