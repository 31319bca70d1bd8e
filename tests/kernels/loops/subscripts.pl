# args: n=60 shift=0
# args: n=60 shift=-30
# args: n=60 shift=0.5
# Subscripts that stay apart, that meet, and that do either by the arguments.
use v5.36;
use PerCUDA;

sub subscripts :Kernel ($n, $shift) {
    my @v = map { $_ * $_ % 17 } 1 .. $n;
    for my $i (0 .. $n / 2 - 1) {    # <- parallel
        @v[ $i, $n - 1 - $i ] = @v[ $n - 1 - $i, $i ];
    }
    for my $i (0 .. $#v) {    # <- serial
        $v[$i] = $v[ $#v - $i ] + $i;
    }
    for my $i (0 .. $n - 1) {
        $v[ $i + $shift ] = 2 * $v[ $i + $shift ] + $i;
    }
    for my $i (-$n .. $n - 1) {
        $v[$i] = 3 * $v[$i] % 1000 + $i;
    }
    for (my $i = 1; $i < $n - 1; $i += 2) {    # <- parallel
        $v[$i] = $v[ $i - 1 ] - $v[ $i + 1 ];
    }
    my @by_column = (0) x ($n * 11);
    for my $i (0 .. $n - 1) {    # <- parallel
        $by_column[ $_ * $n + $i ] = $v[$i] - $_ for 0 .. 10;
    }
    for my $i (0 .. 9) {    # <- serial
        $by_column[ $i * $n + $_ ] = $i - $by_column[ $i * $n + $_ ] for 0 .. $n;
    }
    return (\@v, \@by_column);
}
