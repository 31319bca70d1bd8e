# Lists of one item for each trip, which are fused with their reader or filled in place.
# args: 11 [2,0,3]
# args: 0 [1]
use v5.36;
use PerCUDA;

sub tables :Kernel ($size, $widths) {
    my (@square, @ragged, @by_index, @shifted);
    for my $row (1 .. $size) {    # <- parallel
        my @points = map { +{ x => $_ / $size, y => $row } } 1 .. $size;
        push @square, [ map { $_->{x} * $_->{y} } @points ];
    }
    for my $width (@$widths) {    # <- parallel
        push @ragged, [ map { $_ % 2 ? $_ : undef } 3 .. $width + 2 ];
    }
    for my $row (0 .. $size - 1) {    # <- parallel
        my @cells;
        for my $column (0 .. $size) { push @cells, $row - $column }
        $by_index[$row] = \@cells;
    }

    # The reader looks at other items than its own.
    for my $row (1 .. $size) {    # <- parallel
        my @first = map { $_ * $row } 0 .. $size;
        push @shifted, [ map { $first[$_] - $first[ $_ - 1 ] } 0 .. $#first ];
    }
    return (\@square, \@ragged, \@by_index, \@shifted);
}
