package PerCUDA::StoredRow;

# The last dimension of a typed array: a fixed length, and the store rule of its type.
use v5.26;
use warnings;

use Carp       qw(croak);
use List::Util qw(max);
use POSIX      qw(frexp isfinite ldexp nearbyint);

# A half float has 11 significant bits, and none below 2**-24.
sub rounded_to_half {
    my ($value) = @_;
    return $value if !isfinite($value);
    my $unit    = ldexp(1, max((frexp $value)[1] - 11, -24));
    my $rounded = nearbyint($value / $unit) * $unit;
    return abs $rounded > 65_504 ? $rounded * 9**9**9 : $rounded;
}

sub stored_as {
    my ($type, $value) = @_;
    return rounded_to_half($value) if $type eq 'f16';
    return unpack $type, pack $type, $value if $type eq 'f' || $type eq 'd';

    my $bits = 8 * length pack $type, 0;
    my ($least, $greatest) = $type eq uc $type ? (0, ~0 >> 64 - $bits) : (-(1 << $bits - 1), ~0 >> 65 - $bits);
    my $whole = int $value;
    croak 'does not fit' if !isfinite($whole) || $whole < $least || $whole > $greatest;

    # As numbers, the double 2**64 and the largest integer are equal.
    croak 'does not fit' if $whole == 2**64 && $whole =~ m{e}x;
    return unpack $type, pack $type, $whole;
}

sub TIEARRAY {
    my ($class, $type, $values) = @_;
    return bless { type => $type, values => [ map { stored_as($type, $_) } $values->@* ] }, $class;
}

sub FETCHSIZE {
    my ($self) = @_;
    return scalar $self->{values}->@*;
}

sub EXISTS {
    my ($self, $index) = @_;
    return $index < $self->FETCHSIZE;
}

sub FETCH {
    my ($self, $index) = @_;
    return $self->{values}[$index];
}

# `@$row = LIST` clears the row, says how long the list is, and then stores each element.
sub CLEAR { return }

sub EXTEND {
    my ($self, $length) = @_;
    croak 'out of range' if $length != $self->FETCHSIZE;
    return;
}

sub STORE {
    my ($self, $index, $value) = @_;
    croak 'out of range' if !$self->EXISTS($index);
    $self->{values}[$index] = stored_as($self->{type}, 0 + $value);
    return;
}

1;
