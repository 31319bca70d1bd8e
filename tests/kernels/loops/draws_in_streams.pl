# args: n=500
# reference: interp
# With a stream for each iteration, it does not matter how many numbers one draws.
use v5.36;
use PerCUDA;

sub draws_in_streams :Kernel(rand => 'parallel') ($n) {
    srand 7;
    my @kept;
    for (my $i = 0; $i < $n; $i++) {    # <- parallel
        my $draw = rand;
        $draw = rand while $draw > 0.3;
        $kept[$i] = $draw;
    }
    die "two iterations have drawn the same\n" if grep { $kept[$_] == $kept[ $_ - 1 ] } 1 .. $#kept;
    return (\@kept, rand);
}
