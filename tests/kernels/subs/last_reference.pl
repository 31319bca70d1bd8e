# args: n=50000
# A value outlives the only array that held it, and a long chain of records is freed without recursion.
use v5.36;
use PerCUDA;

sub last_reference :Kernel ($n) {
    my @queue = ([1], [2], [3]);
    my $total = 0;
    while (my $head = shift @queue) {
        push @queue, [ $head->[0] + 3 ] if $head->[0] < 9;
        $total += $head->[0];
    }

    my @outer = ([ 7, 8 ]);
    @outer = $outer[0]->@*;

    my $chain;
    $chain = { value => $_, rest => $chain } for 1 .. $n;
    for (my $link = $chain; $link; $link = $link->{rest}) {
        $total += $link->{value};
    }
    $chain = undef;
    return ($total, \@outer);
}
