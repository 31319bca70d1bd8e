# args: i=1
# The subscript of a list is evaluated before the list. An outer variable is changed like any other.
use v5.36;
use PerCUDA;

my $total = 1;

sub order :Kernel ($i) {
    my @v = (0, 0, 0);
    ($v[ ++$total ], $v[0]) = ($total, 7);
    return ((10, $i++, 30)[ $i % 3 ], @v);
}
