# args: n=9
# The helper's result is set in only some iterations, and no other reads it.
use v5.36;
use PerCUDA;

sub score ($v) {
    my $square = $v * $v;
    return $square % 7;
}

sub marks :Kernel ($n) {
    my @marks;
    for my $i (0 .. $n - 1) {    # <- parallel
        $marks[$i] = $i < 2 || score($i) < 2 ? 1 : $i > 6 && score($i + 1) > 1 ? 2 : 0;
    }
    return @marks;
}
