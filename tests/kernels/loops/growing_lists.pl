# args: n=41 holes=0
# args: n=41 holes=1
# A list ends as long as perl would leave it, with its holes where perl has them.
use v5.36;
use PerCUDA;

sub growing_lists :Kernel ($n, $holes) {
    my @v = map { $holes && $_ > $n - 3 ? undef : $_ * 7 % 11 } 1 .. $n;
    my (@sparse, @copy, @triangle, @lengths, @counts);
    for my $i (0 .. $n - 1) {    # <- parallel
        $sparse[ 2 * $i ] = $i if $i % 9 == 4;
    }
    $copy[$_] = $v[$_] for 0 .. $#v;    # <- parallel
    for my $i (0 .. $n - 1) {    # <- parallel
        $triangle[$i][$_] = $i / 4 - $_ for 3 .. $i;
    }
    $lengths[$_] = @lengths for 0 .. $n;
    $counts[ $holes && $_ == 30 ? -2 : $_ * $_ % 19 ]++ for 1 .. $n;    # <- parallel
    return (\@sparse, \@copy, \@triangle, \@lengths, \@counts);
}
