package PerCUDA::TypedRow;

# The last dimension of a typed array, as a tied array: its length is fixed, and it keeps the store rule.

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

sub stored_as {
    my ($type, $value) = @_;
    return round_to_half($value) if $type eq 'f16';
    return unpack $type, pack $type, $value if $type eq 'f' || $type eq 'd';

    my $whole = int $value;
    if ($whole * 0 == 0) {
        my $stored = unpack $type, pack $type, $whole;

        # As numbers, the double 2**64 and the largest integer are equal.
        return $stored if $stored == $whole && ($whole < 2**64 || $stored eq $whole);
    }
    die "$value does not fit type '$type'\n";
}

# $$rule_mattered is set once the kernel reads a value that the store rule has changed.
sub TIEARRAY {
    my ($class, $type, $values, $rule_mattered) = @_;
    return bless { type => $type, values => $values, changed => [], rule_mattered => $rule_mattered }, $class;
}

sub FETCH {
    my ($self, $index) = @_;
    ${ $self->{rule_mattered} } = 1 if $self->{changed}[$index];
    return $self->{values}[$index];
}

sub STORE {
    my ($self, $index, $value) = @_;
    my $length = $self->FETCHSIZE;
    die "index $index is out of range for a row of $length\n" if $index >= $length;
    die "Use of uninitialized value in a store to a typed array\n" if !defined $value;
    my $stored = $self->{values}[$index] = stored_as($self->{type}, 0 + $value);
    $self->{changed}[$index] = $stored != $value;
    return;
}

sub FETCHSIZE {
    my ($self) = @_;
    return scalar @{ $self->{values} };
}

sub STORESIZE { die "out of range: a typed array has a fixed shape\n" }

1;
