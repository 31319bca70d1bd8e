# args: n=30011 counts:q=zeros:37 falling:i=zeros:5 mixed:q=zeros:3 large:Q=zeros:2 weights:d=zeros:4x3
# args: n=20011 counts:S=zeros:12001 falling:s=zeros:101 mixed:i=zeros:3 large:q=zeros:1 weights:f=zeros:9x3
# args: n=5 counts:q=zeros:37 falling:i=zeros:5 mixed:q=zeros:3 large:q=zeros:2 weights:d=zeros:4x3
# Bins that count, fall, go both ways, pass 32 bits and hold fractions, in arrays that fit shared memory or do not.
use v5.36;
use PerCUDA;

sub histograms :Kernel(size => ['n']) ($n, $counts, $falling, $mixed, $large, $weights) {
    my $v = ($x * $x * 61 + $x * 1877) % 100003;
    $counts->[ $v % @$counts ]++;
    $falling->[ -1 - $v % @$falling ] -= 3;
    $mixed->[ $v % 3 ] += $v - 50000;
    $large->[ $v % @$large ] += $v * 50000;
    $weights->[ $v % @$weights ][$_] += $v % 8 / 4 for 0 .. $v % 3;
}
