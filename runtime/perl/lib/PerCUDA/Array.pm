package PerCUDA::Array;

# Typed arrays. `shape`, `type`, `to_perl` and `to_packed` are in the XS; PerCUDA.pod is the manual.

use v5.36;

use PerCUDA::Support qw(call_in fail options_from);

# Two threads must not write one array, so a new thread gets none.
sub CLONE_SKIP { return 1 }

sub copy ($self) { return PerCUDA::Glue::copy($self) }

sub to_pdl ($self) { return call_in(PDL => 'from_array', $self) }

sub device_pointer ($self, $device = 0) {
    fail('device_pointer takes the number of a GPU') if ($device // q{}) !~ /\A [0-9]{1,9} \z/x;
    return PerCUDA::Glue::device_pointer($self, $device);
}

sub extents_from ($shape) {
    my @extents = ref $shape eq 'ARRAY' ? map { $_ // q{} } @$shape : ();
    if (!@extents || grep { !/\A [0-9]{1,18} \z/x } @extents) {
        fail('a shape is a reference to a list of whole numbers, such as [3, 4]');
    }
    return [ map { 0 + $_ } @extents ];
}

sub generate ($kind, $shape, @pairs) {
    my $is_random = $kind eq 'random';
    my $options   = options_from("PerCUDA::$kind", [ 'type', $is_random ? 'seed' : () ], @pairs);
    my $seed      = $options->{seed} // ($is_random ? int rand 2**48 : 0);
    fail('a seed is a whole number that is not negative') if $seed !~ /\A [0-9]+ \z/x;
    return PerCUDA::Glue::generate($kind, $options->{type} // 'd', extents_from($shape), $seed);
}

sub from_data ($data, @pairs) {
    my $options = options_from('PerCUDA::array', [qw(type shape)], @pairs);
    my $shape   = defined $options->{shape} ? extents_from($options->{shape}) : undef;
    return from_packed($data, $options->{type}, $shape) if defined $data && !ref $data;

    my $array = PerCUDA::Glue::from_nested($data, $options->{type} // 'd');
    return $shape ? reshaped($array, $shape) : $array;
}

sub from_packed ($packed, $type, $shape) {
    fail('a packed string needs a type', help => q{add type => 'f', or the letter that packed it})
      if !defined $type;
    utf8::downgrade($packed, 1) or fail('the packed string holds characters that are not bytes');
    my ($length, $size) = (length $packed, PerCUDA::Glue::type_size($type));
    fail("the packed string has $length bytes, which is no whole number of type '$type'") if $length % $size;
    return PerCUDA::Glue::from_packed($packed, $type, $shape // [ $length / $size ]);
}

sub element_count ($shape) {
    my $count = 1;
    $count *= $_ for @$shape;
    return $count;
}

# Only a flat list is folded, since another shape for nested rows is more likely a mistake.
sub reshaped ($array, $shape) {
    my $found = $array->shape;
    return $array if "@$found" eq "@$shape";
    if (@$found > 1 || $found->[0] != element_count($shape)) {
        fail(sprintf 'the data has shape %s, not %s', join('x', @$found), join 'x', @$shape);
    }
    return PerCUDA::Glue::from_packed($array->to_packed, $array->type, $shape);
}

1;
