# args: x=[1,2,3,4,5.5] y=[2,4.1,5.9,8.2,9]
# args: x=[1,1] y=[2,3]
use strict;
use PerCUDA;

sub correlation(\@\@) :Kernel {
    my ($x, $y) = @_;
    my ($sx, $sy, $sxx, $syy, $sxy);
    my $n = @$x;
    return undef if $n != @$y;
    for (0 .. $n-1) {
        $sx  += $x->[$_];      $sy  += $y->[$_];
        $sxx += $x->[$_] ** 2; $syy += $y->[$_] ** 2;
        $sxy += $x->[$_] * $y->[$_];
    }
    my $den = sqrt(($n*$sxx - $sx*$sx) * ($n*$syy - $sy*$sy));
    return $den ? ($n*$sxy - $sx*$sy) / $den : undef;
}
