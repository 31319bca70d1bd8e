# args: rows=[[1,2],[3,-4],[5,6]] bad=-4
# args: rows=[[1,2],[3,-4],[5,6]] bad=6
# args: rows=[[1,2],[3,-4],[5,6]] bad=0
# next, last and return leave half-built lists behind.
use v5.36;
use PerCUDA;

sub early :Kernel ($rows, $bad) {
    my @out;
    for my $row (@$rows) {
        my @doubled = map { $_ == $bad && $_ > 0 ? return (-1, \@out) : 2 * $_ } @$row;
        push @out, [ @doubled, $row->[1] == $bad ? next : 0 ];
    }
    return \@out;
}
