# args: in:i=[0,1,4,9] out:i=zeros:4x5
# `continue` runs after `next` but not after `last` or `redo`; a bare block is a loop that runs once.
## no critic (ProhibitNegativeExpressionsInUnlessAndUntilConditions)
use v5.36;
use PerCUDA;

sub jumps :Kernel(size => 'in') ($in, $out) {
    my ($n, $row) = ($in->[$x], $out->[$x]);
    my $i = 0;
    while ($i < $n) {
        next if $i % 2;
        last if $i > 5;
        $row->[0] += $i;
    }
    continue { $i++ }
    $row->[1] = $i;

    my $tries = 0;
    for my $k (1 .. 2) {
        $row->[2] += $k;
        redo if $tries++ < $n;
    }
  CHECK_IT: {
        last CHECK_IT if $n < 2;
        $row->[3] = 1;
        for my $k (1 .. $n) { next CHECK_IT if $k > 4 }
        $row->[3] = 2;
    }
    do { $row->[4]++ } until $row->[4] >= $n;
}
