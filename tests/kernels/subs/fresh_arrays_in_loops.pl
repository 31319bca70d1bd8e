# args: n=4
# `my` makes a new array on each trip if the last one is still referred to, and an empty one if it is not.
use v5.36;
use PerCUDA;

sub fresh :Kernel ($n) {
    my (@rows, @cells, @lengths);
    for my $i (1 .. $n) {
        my @row;
        my %cell = (i => $i);
        push @row,     $i;
        push @lengths, scalar @row;
        next if $i % 2 == 0;
        push @rows,  \@row;
        push @cells, \%cell;
    }
    return (\@rows, \@cells, \@lengths, $rows[0] == $rows[1], $rows[0] == $rows[0]);
}
