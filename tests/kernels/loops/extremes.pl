# args: n=90 nan_at=-1
# args: n=90 nan_at=0
# args: n=90 nan_at=70
# Extremes keep perl's choice among equals, and perl's dealings with NaN and undef.
use v5.36;
use PerCUDA;
use List::Util 'max';

sub extremes :Kernel ($n, $nan_at) {
    my @v = map { $_ == $nan_at ? -sin 9**9**9 : ($_ * $_ % 13) / 2 } 0 .. $n - 1;
    my $greatest = max @v;    # <- parallel
    my $highest = $v[0];
    $highest = max($highest, $_ % 7) for 1 .. $n;    # <- parallel
    my ($least, $never);
    for my $value (@v) {    # <- parallel
        $least = $value if !defined $least || $value < $least;
        $never += $value if $value > 99;
    }
    my ($best, $latest, $place) = (-1, -1, 1);
    for my $i (0 .. $#v) {    # <- parallel
        ($best, $latest) = ($v[$i], $i) if $v[$i] >= $best;
        $place = $i if $v[$i] < $v[$place];
    }
    my ($high, $records) = (-1, 0);
    for my $value (@v) {    # <- serial
        if ($value > $high) { $high = $value; $records++ }
    }
    my ($low, $top) = (9, -9);
    for my $value (@v) {    # <- serial
        if    ($value < $low) { $low = $value }
        elsif ($value > $top) { $top = $value }
    }
    return ($greatest, $highest, $least, $never, $best, $latest, $place, $high, $records, $low, $top);
}
