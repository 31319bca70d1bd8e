package PerCUDA::Row;

# One dimension of a typed array, as a tied Perl array. It reads and writes the elements where they are. A
# subclass reaches them by `element` and `set_element`, which take all the subscripts, in range.

use v5.36;

use parent 'PerCUDA::TypedRow';
use PerCUDA::Values qw(address is_array is_instance);
use Scalar::Util    qw(looks_like_number);

# The row of $array at these subscripts. $type is undef if no store rule applies.
sub view ($class, $array, $type, $shape, @subscripts) {
    tie my @row, $class, { array => $array, type => $type, shape => $shape, subscripts => \@subscripts };
    PerCUDA::Glue::watch_assignments(\@row);
    return \@row;
}

sub TIEARRAY ($class, $fields) { return bless $fields, $class }

sub FETCHSIZE ($self) { return $self->{shape}[ $self->{subscripts}->@* ] }

# `@$row = LIST` clears the row, and says how long the list is unless that is empty.
sub CLEAR ($self) { $self->{is_cleared} = 1; return }

sub EXTEND ($self, $length) {
    delete $self->{is_cleared};
    return $self->STORESIZE($length);
}

sub after_assignment ($self) { return delete $self->{is_cleared} && $self->STORESIZE(0) }

sub holds_rows ($self) { return $self->{subscripts}->@* < $self->{shape}->$#* }

sub FETCH ($self, $index) {
    return undef if $index >= $self->FETCHSIZE;    ## no critic (ProhibitExplicitReturnUndef)
    my @subscripts = ($self->{subscripts}->@*, $index);
    return $self->holds_rows
      ? ref($self)->view($self->@{qw(array type shape)}, @subscripts)
      : $self->element(@subscripts);
}

sub STORE ($self, $index, $value) {
    $self->check_index($index);
    return $self->store_row($index, $value) if $self->holds_rows;
    $self->set_element($self->number_to_store($value), $self->{subscripts}->@*, $index);
    return;
}

sub number_to_store ($self, $value) {
    return $value if !$self->{type};
    if (defined $value && !looks_like_number($value)) {
        $self->refuse((ref $value ? 'a reference' : qq{"$value"}) . " isn't numeric, in a store to a typed array");
    }
    return $self->stored($value);
}

# A row is a view. So a swap of two would copy the first over the second, and then copy that back.
sub store_row ($self, $index, $values) {
    $self->refuse('a row of a typed array takes only an array') if !is_array($values);
    my $source = tied @$values;
    if (is_instance($source, __PACKAGE__) && address($source->{array}) == address($self->{array})) {
        $self->refuse('alias: the rows of a typed array cannot change places; store a copy, as in `[@$row]`');
    }
    my $row = tied $self->FETCH($index)->@*;
    $row->STORESIZE(scalar @$values);
    $row->STORE($_, $values->[$_]) for keys @$values;
    return;
}

1;
