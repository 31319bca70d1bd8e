# args: points=[[0,0],[1,0.8],[2.5,0.6],[3,0.1],[4,-0.75]] at=2.2
use strict;
use PerCUDA;

sub second_derivatives {
    my @p = @_;
    my ($n, @y2, @u) = ($#p);
    $y2[0] = $u[0] = 0;
    my ($i, $sig, $t);
    for ($i = 1; $i < $n; $i++) {
        $sig = ($p[$i][0] - $p[$i-1][0]) / ($p[$i+1][0] - $p[$i-1][0]);
        $t = $sig * $y2[$i-1] + 2.0;
        $y2[$i] = ($sig - 1.0) / $t;
        $u[$i] = ($p[$i+1][1] - $p[$i][1]) / ($p[$i+1][0] - $p[$i][0])
               - ($p[$i][1] - $p[$i-1][1]) / ($p[$i][0] - $p[$i-1][0]);
        $u[$i] = (6.0 * $u[$i] / ($p[$i+1][0] - $p[$i-1][0]) - $sig * $u[$i-1]) / $t;
    }
    $y2[$n] = 0;
    for ($i = $n - 1; $i >= 0; $i--) { $y2[$i] = $y2[$i] * $y2[$i+1] + $u[$i] }
    return \@y2;
}

sub spline :Kernel {
    my ($points, $at) = @_;
    my $y2 = second_derivatives(@$points);
    my ($lo, $hi) = (0, $#$points);
    while ($hi - $lo > 1) {
        my $k = int(($hi + $lo) / 2);
        if ($points->[$k][0] > $at) { $hi = $k } else { $lo = $k }
    }
    my $h = $points->[$hi][0] - $points->[$lo][0] or die "equal abscissas\n";
    my $a = ($points->[$hi][0] - $at) / $h;
    my $b = ($at - $points->[$lo][0]) / $h;
    return $a * $points->[$lo][1] + $b * $points->[$hi][1]
         + (($a*$a*$a - $a) * $$y2[$lo] + ($b*$b*$b - $b) * $$y2[$hi]) * $h * $h / 6.0;
}
