# args: n=40 shared=0
# args: n=40 shared=1
# Rows that are one array, a row under a second name, and a pivot that its own row's loop overwrites.
use v5.36;
use PerCUDA;

sub shared_rows :Kernel ($n, $shared) {
    my @m = map { [ $_, (2) x $n ] } 1 .. $n;
    $m[7] = $m[3] if $shared;
    for my $i (0 .. $#m) {    # <- parallel
        $m[$i][$_] = 3 * $m[$i][$_] + $i for 0 .. $n;
    }
    my $other = $shared ? $m[5] : [ @{ $m[5] } ];
    for my $i (0 .. $#m) {    # <- parallel
        $m[$i][$_] += $other->[$_] for 0 .. $n;
    }
    for my $row (@m) {    # <- parallel
        my $pivot = $row->[0];
        $_ -= $pivot for @$row;
    }
    my @sums = (0) x ($n + 1);
    for my $row (@m) {    # <- serial
        $sums[$_] += $row->[$_] / 3 for 0 .. $n;
    }
    return (\@m, \@sums);
}
