# args: n=20 v=[3,0.5]
# args: n=20001 v=[3,0.5]
# args: n=20 v=[200000001,0.5]
use v5.36;
use PerCUDA;

sub products_of_quotients :Kernel ($n, $v) {
    my ($more, $less) = ($n * ($n + 1) / 2, $n * ($n - 1) / 2);
    return $more * $more - $less * $less, scalar grep { $_ * $_ > 40_000_000_400_000_000 } @$v;
}
