# args: rounds=400 size=1000
# Rows outlive the array that held them, and an array outlives its last name while it is being read.
use v5.36;
use PerCUDA;

sub make ($size) { return [ [ 1 .. $size ], [ (0.5) x $size ] ] }

sub churn :Kernel ($rounds, $size) {
    my $total = 0;
    for (1 .. $rounds) {
        my $pair = make($size);
        $pair = $pair->[0];
        $total += $pair->[-1] + make(3)->[1][2];
        my @nest = ([ 1, [ 2, 3 ] ]);
        @nest = @{ $nest[0] };
        @nest = @{ $nest[1] };
        $total += $nest[1];
    }
    return $total;
}
