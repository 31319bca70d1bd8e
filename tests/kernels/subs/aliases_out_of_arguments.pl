# args: n=1 v=[1,2,3]
## no critic (RequireArgUnpacking)
use v5.36;
use PerCUDA;

sub view        { return \@_ }
sub bump_last   { $_++ for pop;             return }
sub bump_second { $_++ for splice @_, 1, 1; return }

sub aliases_out_of_arguments :Kernel ($n, $v) {
    my $ends = view(@$v[ 0, 2 ], $n);
    $_ *= 10 for @$ends;
    bump_last(@$v);
    bump_second(0, $n);
    return $ends->[2], $n;
}
