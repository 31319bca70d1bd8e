# The stages of a radix-2 FFT, in place, on points in bit-reversed order. The twiddle factors are given.
# args: n=16 cos:d=random:8 sin:d=random:8 im:d=iota:16 re:d=iota:16
# bench: n=4194304 cos:d=random:2097152 sin:d=random:2097152 im:d=random:4194304 re:d=random:4194304
use v5.36;
use PerCUDA;

sub fft :Kernel ($n, $cos, $sin, $im, $re) {
    for (my $half = 1; $half < $n; $half *= 2) {
        my $stride = int($n / (2 * $half));
        for (my $start = 0; $start < $n; $start += 2 * $half) {
            for my $k (0 .. $half - 1) {
                my ($p,  $q)  = ($start + $k, $start + $k + $half);
                my ($wr, $wi) = ($cos->[ $k * $stride ], $sin->[ $k * $stride ]);
                my $tr = $wr * $re->[$q] - $wi * $im->[$q];
                my $ti = $wr * $im->[$q] + $wi * $re->[$q];
                $re->[$q] = $re->[$p] - $tr;
                $im->[$q] = $im->[$p] - $ti;
                $re->[$p] += $tr;
                $im->[$p] += $ti;
            }
        }
    }
    return;
}
