# args: rows=[[1,2],[3],[4,5,6]] squares=[[1,2],[3,4],[5,6]]
# A copy of the rows serves the next round only while the array has the same ones.
use v5.36;
use PerCUDA;

sub rounds :Kernel ($rows, $squares) {
    my @totals;
    for my $round (0 .. 5) {
        for my $i (0 .. $#$rows) {    # <- parallel
            my $total = 0;
            $total += $_ for @{ $rows->[$i] };
            push @totals, $total;
        }
        push @totals, -1;
        push @totals, $squares->[$_][1] for 0 .. $#$squares;    # <- parallel
        push @$rows,    shift @$rows    if $round == 1;
        push @$squares, shift @$squares if $round == 2;
        pop @$rows if $round == 3;
    }
    return @totals;
}
