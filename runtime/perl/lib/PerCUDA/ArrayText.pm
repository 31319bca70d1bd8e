package PerCUDA::ArrayText;

# How a PerCUDA::Array prints.

use v5.36;

my $MOST_ELEMENTS = 1000;    # Past these, only the ends of each dimension are shown.
my $AT_EACH_END   = 3;

sub text_of ($array) {
    my $shape = $array->shape;
    return row_text(
        \@$array,
        scalar @$shape,
        PerCUDA::Array::element_count([ map { $_ || 1 } @$shape ]) > $MOST_ELEMENTS
    );
}

sub row_text ($row, $rank, $is_abridged) {
    my $length = @$row;
    my $skips  = $is_abridged && $length > 2 * $AT_EACH_END;
    my @items  = map { $rank > 1 ? row_text($row->[$_], $rank - 1, $is_abridged) : $row->[$_] }
      $skips ? (0 .. $AT_EACH_END - 1, $length - $AT_EACH_END .. $length - 1) : 0 .. $length - 1;
    splice @items, $AT_EACH_END, 0, '...' if $skips;
    return '[' . join(', ', @items) . ']';
}

1;
