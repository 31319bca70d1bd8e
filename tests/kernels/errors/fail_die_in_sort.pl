# args: v=[3,1,3]
# error: two of 3 among 3
## no critic (RequireCarping)
use v5.36;
use PerCUDA;

sub sorted :Kernel ($v) {
    return [ sort { $a <=> $b or die "two of $a among " . @$v } @$v ];    # <- error
}
