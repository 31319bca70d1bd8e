# args: 1 1 1 1 0 0 0.5 0
# tolerance: 1e-12
use strict;
use PerCUDA;

our $PI = 4 * atan2(1, 1);

sub transform {
    return @_ if @_ == 1;
    my @even = transform(@_[ grep { not $_ % 2 } 0 .. $#_ ]);
    my @odd  = transform(@_[ grep { $_ % 2 } 0 .. $#_ ]);
    my @out;
    for my $k (0 .. $#odd) {
        my ($c, $s) = (cos(-2 * $PI * $k / @_), sin(-2 * $PI * $k / @_));
        my ($re, $im) = ($c * $odd[$k][0] - $s * $odd[$k][1], $s * $odd[$k][0] + $c * $odd[$k][1]);
        $out[$k]        = [ $even[$k][0] + $re, $even[$k][1] + $im ];
        $out[$k + @odd] = [ $even[$k][0] - $re, $even[$k][1] - $im ];
    }
    return @out;
}

sub fft :Kernel { transform map [ $_, 0 ], @_ }
