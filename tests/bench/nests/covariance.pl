# The covariance of each pair of the m columns of data, which is centred in place.
# args: n=9 m=7 data:d=iota:9x7 mean:d=zeros:7 cov:d=zeros:7x7
# bench: n=1100 m=900 data:d=random:1100x900 mean:d=zeros:900 cov:d=zeros:900x900
use v5.36;
use PerCUDA;

sub covariance :Kernel ($n, $m, $data, $mean, $cov) {
    for my $j (0 .. $m - 1) {
        $mean->[$j] = 0;
        for my $i (0 .. $n - 1) {
            $mean->[$j] += $data->[$i][$j];
        }
        $mean->[$j] /= $n;
    }
    for my $i (0 .. $n - 1) {
        for my $j (0 .. $m - 1) {
            $data->[$i][$j] -= $mean->[$j];
        }
    }
    for my $i (0 .. $m - 1) {
        for my $j ($i .. $m - 1) {
            $cov->[$i][$j] = 0;
            for my $k (0 .. $n - 1) {
                $cov->[$i][$j] += $data->[$k][$i] * $data->[$k][$j];
            }
            $cov->[$i][$j] /= $n - 1;
            $cov->[$j][$i] = $cov->[$i][$j];
        }
    }
    return;
}
