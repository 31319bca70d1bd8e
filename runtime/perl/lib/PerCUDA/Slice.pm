package PerCUDA::Slice;

# PerCUDA::Array's `slice`.

use v5.36;

use PerCUDA::Support qw(fail);

sub slice ($array, @choices) {
    my @extents = $array->shape->@*;
    fail(sprintf 'slice got %d subscripts, but the shape is %s', scalar @choices, join 'x', @extents)
      if @choices > @extents;
    my (@firsts, @shape, @strides);
    my $stride = 1;
    for my $axis (reverse keys @extents) {
        my ($first, $count, $step) = span_of($choices[$axis] // [], $extents[$axis]);
        unshift @firsts, $first;
        if (defined $count) {
            unshift @shape,   $count;
            unshift @strides, $step * $stride;
        }
        $stride *= $extents[$axis];
    }
    return PerCUDA::zeros(\@shape, type => $array->type) if grep { $_ == 0 } @shape;
    return PerCUDA::Glue::strided_copy($array, \@firsts, \@shape, \@strides) if @shape;
    return PerCUDA::Glue::strided_copy($array, \@firsts, [1], [1])->to_perl->[0];
}

# The first index that is chosen along an axis. For a range, also their number and the step.
sub span_of ($choice, $extent) {
    my @numbers = ref $choice eq 'ARRAY' ? @$choice : $choice;
    return (0, $extent, 1) if !@numbers;
    if (grep({ ($_ // q{}) !~ /\A -? [0-9]+ \z/x } @numbers) || ref $choice && (@numbers < 2 || @numbers > 3)) {
        fail('a subscript of slice is an index, [FIRST, LAST], [FIRST, LAST, STEP], or [] for all');
    }
    return index_in($choice, $extent) if !ref $choice;
    my ($from, $to) = map { index_in($_, $extent) } @numbers[ 0, 1 ];
    my $step = $numbers[2] // 1;
    fail('the step of a slice must not be 0') if $step == 0;
    my $steps = ($to - $from) / $step;
    return ($from, $steps < 0 ? 0 : 1 + int $steps, $steps < 1 ? 1 : 0 + $step);
}

sub index_in ($index, $extent) {
    fail("index $index is out of range for a dimension of $extent") if $index < -$extent || $index >= $extent;
    return $index < 0 ? $index + $extent : 0 + $index;
}

1;
