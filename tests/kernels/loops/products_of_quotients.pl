# args: v=[189812534,189812538,6] n=2
# args: v=[1.5,94906267,3] n=1
# Whole quotients multiply as integers, so the difference of two large products keeps its last digits.
use v5.36;
use PerCUDA;

sub differences :Kernel ($v, $n) {
    my @differences;
    for my $i (0 .. $#$v) {
        for my $j (0 .. $#$v) {
            my ($p, $q) = ($v->[$i] / $n, $v->[$j] / $n);
            push @differences, $p * $q - ($p - 1) * ($q + 1);
        }
    }
    return @differences;
}
