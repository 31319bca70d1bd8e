# args: 1 1 1 40
use strict;
use PerCUDA;

my ($sigma, $rho, $beta) = (10, 28, 8/3);

sub lorenz {
    my ($x, $y, $z) = @_;
    return ($sigma * ($y - $x), $x * ($rho - $z) - $y, $x * $y - $beta * $z);
}

sub trajectory :Kernel {
    my $steps = pop;
    my @y = @_;
    my $h = .01;
    for (1 .. $steps) {
        my @k1 = lorenz(@y);
        my @k2 = lorenz(map $y[$_] + $h / 2 * $k1[$_], 0 .. $#y);
        my @k3 = lorenz(map $y[$_] + $h / 2 * $k2[$_], 0 .. $#y);
        my @k4 = lorenz(map $y[$_] + $h * $k3[$_], 0 .. $#y);
        $y[$_] += $h * ($k1[$_] + 2 * $k2[$_] + 2 * $k3[$_] + $k4[$_]) / 6 for 0 .. $#y;
    }
    @y;
}
