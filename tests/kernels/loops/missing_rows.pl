# args: n=50
# Loops that see which rows exist, and which rows are one.
use v5.36;
use PerCUDA;

sub missing_rows :Kernel ($n) {
    my @sparse = ([1]);
    $sparse[$n] = [1];
    my ($found, $total, $others) = (0, 0, 0);
    for my $i (0 .. $n - 1) {
        next if !$sparse[$i];
        $sparse[$i][1] = 1;
        $found++;
    }
    for my $i (0 .. $n - 1) {
        $total += $sparse[$i][3] // 0;
        $sparse[$i][1] = 1 if $i == 7;
    }
    my @bodies = map { [$_] } 0 .. $n - 1;
    my $own    = $bodies[7];
    for my $body (@bodies) {    # <- parallel
        next if $body == $own;
        $others += $body->[0];
    }
    return ($found, $total, $others, scalar grep { defined } @sparse);
}
