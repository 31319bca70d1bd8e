package PerCUDA::Array;

# Typed arrays. `shape`, `type`, `to_perl` and `to_packed` are in the XS; PerCUDA.pod is the manual.

use v5.36;
no warnings 'experimental::builtin';

use PerCUDA::Support qw(call_in fail options_from);

use overload
  '@{}'    => sub ($self, @) { call_in(ArrayRow  => 'of_array', $self) },
  q{""}    => sub ($self, @) { call_in(ArrayText => 'text_of',  $self) },
  'bool'   => sub (@) { 1 },
  q{==}    => sub ($self, $other, @) { is_same($self,  $other) },
  q{!=}    => sub ($self, $other, @) { !is_same($self, $other) },
  'eq'     => sub ($self, $other, @) { ref $other ? is_same($self, $other) : "$self" eq $other },
  'ne'     => sub ($self, $other, @) { !($self eq $other) },
  '0+'     => \&refuse_number,
  q{++}    => \&refuse_number,
  q{--}    => \&refuse_number,
  q{=}     => sub ($self, @) { $self },
  fallback => 1;

sub is_same ($self, $other) {
    return builtin::refaddr($self) == (builtin::refaddr($other) // refuse_number());
}

sub refuse_number (@) {
    return fail('a PerCUDA::Array is not a number',
        help => 'use a kernel or `to_pdl` for its elements, or `@$array` for its length');
}

# Two threads must not write one array, so a new thread gets none.
sub CLONE_SKIP { return 1 }

sub copy ($self) { return PerCUDA::Glue::copy($self) }

sub convert ($self, $type = undef) {
    return PerCUDA::Glue::copy($self, $type || fail(q{convert takes a type, such as 'f'}));
}

sub slice ($self, @choices) { return call_in(Slice => 'slice', $self, @choices) }

# One extent may be -1, for whatever the others leave.
sub reshape ($self, @wanted) {
    @wanted = $wanted[0]->@* if @wanted == 1 && ref $wanted[0] eq 'ARRAY';
    my ($open) = grep { ($wanted[$_] // q{}) eq '-1' } keys @wanted;
    my $shape  = extents_from([ map { defined $open && $_ == $open ? 1 : $wanted[$_] } keys @wanted ]);
    my $count  = element_count($self->shape);
    $shape->[$open] = int($count / (element_count($shape) || 1)) if defined $open;
    if (element_count($shape) != $count) {
        fail(
            sprintf 'an array of shape %s cannot take the shape %s',
            join('x', $self->shape->@*),
            join 'x', @wanted
        );
    }
    return PerCUDA::Glue::from_packed($self->to_packed, $self->type, $shape);
}

sub save ($self, $path = undef) {
    PerCUDA::Glue::save($self, file_name($path), \my @warnings);
    warn "warning: $_\n" for @warnings;
    return $self;
}

sub to_pdl ($self) { return call_in(Ndarray => 'from_array', $self) }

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

    my $array = from_reference($data, $options->{type});
    return $shape ? folded($array, $shape) : $array;
}

# An ndarray or a typed array keeps its type, unless it is given another.
sub from_reference ($data, $type) {
    my $class = builtin::blessed($data);
    return PerCUDA::Glue::copy($data, $type        // q{}) if $class && $class->isa(__PACKAGE__);
    return PerCUDA::Glue::from_nested($data, $type // 'd') if !$class || !$class->isa('PDL');
    my $array = call_in(Ndarray => 'to_array', $data);
    return defined $type ? $array->convert($type) : $array;
}

sub file_name ($path) {
    return "$path" if defined $path && $path =~ /\A [^\0]+ \z/x;
    return fail('the name of a file is needed');
}

sub from_file ($path, @pairs) {
    my $options = options_from('PerCUDA::load', ['type'], @pairs);
    my $array   = PerCUDA::Glue::load(file_name($path), $options->{type} // q{}, \my @warnings);
    warn "warning: $_\n" for @warnings;
    return $array;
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
sub folded ($array, $shape) {
    my $found = $array->shape;
    return $array if "@$found" eq "@$shape";
    if (@$found > 1 || $found->[0] != element_count($shape)) {
        fail(sprintf 'the data has shape %s, not %s', join('x', @$found), join 'x', @$shape);
    }
    return $array->reshape($shape);
}

1;
