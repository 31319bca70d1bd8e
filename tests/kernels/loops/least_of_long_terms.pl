# args: v=[1,1] t:c=[1,1] bar:d=[1]
# The least starts from the first term, and not from zero, however long the term is.
use v5.36;
use PerCUDA;
use List::Util qw(min);

sub least_of_long_terms :Kernel ($v, $t, $bar) {
    return min map { ($t->[ 1 % @$t ] + 1) * 1**($t->[ ($_ >= $bar->[0]) % @$t ] % 7) } @$v;
}
