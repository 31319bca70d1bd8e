# args: weights=[4,1.5,0,-2.25,3,-7]
# error: weight 3 is negative: -2\.25
# die stops the kernel, and its message carries the interpolated values.
## no critic (RequireCarping)
use v5.36;
use PerCUDA;

sub total_weight :Kernel ($weights) {
    die "no weights" unless @$weights;
    my $total = 0;
    for my $i (0 .. $#$weights) {
        die "weight $i is negative: $weights->[$i]" if $weights->[$i] < 0;    # <- error
        $total += $weights->[$i];
    }
    return $total;
}
