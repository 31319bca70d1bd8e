# args: in:i=[2,-5,8] out:d=zeros:3x5
# A loop over a written list: constants, variables that it changes, and several ranges.
use v5.36;
use PerCUDA;

sub over_lists :Kernel(size => 'in') ($in, $out) {
    my ($p, $q) = ($in->[$x], 1);
    for my $step (-1, 0.5, 2) { $out->[$x][0] = $out->[$x][0] * 3 + $step * $p }
    $_ += 10 for $p, $q;
    $out->[$x][1] = $p * 100 + $q;
    $out->[$x][2] = $out->[$x][2] * 2 + $_ for 1 .. 2, 7, $x .. 3;
    for (1 .. 2) {
        for (5 .. 6) { $out->[$x][3] += $_ }
        $out->[$x][3] *= $_;
    }
    for my $step (-1, 1) {
        next if $step * $in->[$x] < 0;
        $out->[$x][4] = $step;
        last;
    }
}
