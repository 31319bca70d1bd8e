# args: v=[1,2]
# args: v=[1,7]
use v5.36;
use PerCUDA;

sub slice_of_empty_list :Kernel ($v) {
    my @found = (grep { $_ > 5 } @$v)[0];
    return scalar @found, @found;
}
