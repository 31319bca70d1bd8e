# args: n=200 bar=150
# args: n=200 bar=0
# args: n=200 bar=999
# A search does all that the trips before its end do, and nothing of those after, not even failing.
use v5.36;
use PerCUDA;

sub searches :Kernel ($n, $bar) {
    my ($sum, $seen, $i, @kept) = (0, -1);
    for ($i = 0; $i < $n; $i++) {    # <- parallel
        last if $i * 7 % 5 == 0 && $i >= $bar;
        $seen = 2 * $i;
        $sum += $i;
        push @kept, $i if $i % 4;
    }
    my $inverse = 0;
    for my $k (0 .. $n) {    # <- parallel
        $inverse = 1 / ($bar + 1 - $k);
        last if $k == $bar;
    }
    my ($total, $stop) = (0, -1);
    for my $k (1 .. $n) {    # <- serial
        $total += $k * $k % 7;
        if ($total > $bar) { $stop = $k; last }
    }
    my ($previous, $before) = (-1, -1);
    for my $k (0 .. $n) {    # <- parallel
        if ($k > $bar) { $before = $previous; last }
        $previous = 3 * $k;
    }
    return ($before, $sum, $seen, $i, \@kept, $inverse, $total, $stop);
}
