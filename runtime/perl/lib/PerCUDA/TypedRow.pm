package PerCUDA::TypedRow;

# The last dimension of a typed array under the perl engine, and the base of PerCUDA::Row.
# It is a tied array: its length is fixed, and it keeps
# the store rule. percudac carries this file too, so it needs neither the XS nor a recent perl.

use strict;
use warnings;

use parent 'Tie::Array';
use List::Util qw(max);
use POSIX      ();

sub round_to_half {
    my ($value) = @_;
    return $value * POSIX::HUGE_VAL() if abs $value >= 65_520;
    my (undef, $exponent) = POSIX::frexp($value);
    my $step = POSIX::ldexp(1, max($exponent - 11, -24));
    return POSIX::rint($value / $step) * $step;
}

# `pack` gives infinity for all that is past the largest float, even if it rounds to that.
sub round_to_float {
    my ($value) = @_;
    my $largest = 2**128 - 2**104;
    return $largest * ($value <=> 0) if abs($value) > $largest && abs($value) < $largest + 2**103;
    return unpack 'f', pack 'f', $value;
}

# The store rule, or nothing if the number does not fit.
sub stored_as {
    my ($type, $value) = @_;
    return round_to_half($value) if $type eq 'f16';
    return round_to_float($value) if $type eq 'f';
    return unpack $type, pack $type, $value if $type eq 'd';

    my $whole = int $value;
    return if $whole * 0 != 0;
    no warnings 'pack';
    my $stored = unpack $type, pack $type, $whole;

    # As numbers, the double 2**64 and the largest integer are equal.
    return $stored == $whole && ($whole < 2**64 || $stored eq $whole) ? $stored : ();
}

# Dies at the line of the kernel, which is the first caller outside this class.
sub refuse {
    my ($self, $message) = @_;
    my $depth = 0;
    $depth++ while $self->isa(scalar caller $depth);
    my (undef, $file, $line) = caller $depth;
    die "$file:$line: error: $message\n";
}

sub check_index {
    my ($self, $index) = @_;
    my $length = $self->FETCHSIZE;
    $self->refuse("index $index is out of range for a row of $length") if $index >= $length;
    return;
}

sub stored {
    my ($self, $value) = @_;
    $self->refuse('Use of uninitialized value in a store to a typed array') if !defined $value;
    return stored_as($self->{type}, 0 + $value) // $self->refuse("$value does not fit type '$self->{type}'");
}

# $$rule_mattered is set once the kernel reads a value that the store rule has changed.
sub TIEARRAY {
    my ($class, $type, $values, $rule_mattered) = @_;
    return bless { type => $type, values => $values, changed => [], rule_mattered => $rule_mattered }, $class;
}

sub contents {
    my ($self) = @_;
    return $self->{values};
}

sub FETCH {
    my ($self, $index) = @_;
    ${ $self->{rule_mattered} } = 1 if $self->{changed}[$index];
    return $self->{values}[$index];
}

sub STORE {
    my ($self, $index, $value) = @_;
    $self->check_index($index);
    my $stored = $self->stored($value);
    $self->{values}[$index]  = $stored;
    $self->{changed}[$index] = $stored != $value;
    return;
}

sub FETCHSIZE {
    my ($self) = @_;
    return scalar @{ $self->{values} };
}

sub EXISTS {
    my ($self, $index) = @_;
    return $index < $self->FETCHSIZE;
}

# `@$row = LIST` clears the row, and then says how long the list is.
sub CLEAR { return }

sub EXTEND {
    my ($self, $length) = @_;
    return $self->STORESIZE($length);
}

# Tie::Array would move the elements first, and only then find that the length cannot change.
sub SPLICE {
    my ($self, $offset, $count, @values) = @_;
    my @places = 0 .. $self->FETCHSIZE - 1;
    splice @places, $offset // 0, $count // @places, @values;
    $self->STORESIZE(scalar @places);
    return $self->SUPER::SPLICE($offset, $count, @values);
}

sub DELETE {
    my ($self, $index) = @_;
    return $self->STORE($index, undef);
}

sub STORESIZE {
    my ($self, $length) = @_;
    $self->refuse('out of range: a typed array has a fixed shape') if $length != $self->FETCHSIZE;
    return;
}

1;
