# args: tree={"key":5,"low":{"key":2,"high":{"key":3}},"high":{"key":9}} wanted=[3,4,9,5,0]
use v5.36;
use PerCUDA;

sub depths :Kernel ($tree, $wanted) {
    my @depths;
    for my $key (@$wanted) {    # <- parallel
        my ($node, $depth) = ($tree, 0);
        ($node, $depth) = ($key < $node->{key} ? $node->{low} : $node->{high}, $depth + 1) while $node && $node->{key} != $key;
        push @depths, $node ? $depth : -1;
    }
    return @depths;
}
