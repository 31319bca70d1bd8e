package PerCUDA::TypedRow;

# A row of a typed array under the perl engine: a tied array of fixed length that keeps the store rule.

use v5.36;

use PerCUDA::Support qw(fail);

sub TIEARRAY ($class, $type, $values) { return bless [ $type, $values ], $class }

sub FETCHSIZE ($self)         { return scalar $self->[1]->@* }
sub FETCH     ($self, $index) { return $self->[1][$index] }
sub EXISTS    ($self, $index) { return $index < $self->[1]->@* }

sub STORE ($self, $index, $value) {
    my ($type, $values) = @$self;
    refuse("index $index is out of range for a row of " . @$values) if $index >= @$values;
    refuse('an uninitialized value is stored in a typed array')     if !defined $value;
    $values->[$index] = stored($type, 0 + $value) // refuse("$value does not fit type '$type'");
    return;
}

# The store rule, or undef if the number does not fit. `pack` settles the usual cases sooner than the library.
sub stored ($type, $number) {
    if ($type ne 'f16' && abs($number) < 2**53) {
        no warnings 'pack';
        my $stored = unpack $type, pack $type, $number;
        return $type eq 'f' || $type eq 'd' || $stored == int $number ? $stored : undef;
    }
    local $@ = q{};
    return eval { PerCUDA::Glue::from_nested([$number], $type)->to_perl->[0] };
}

sub refuse ($message) {
    my (undef, $file, $line) = caller 1;
    return fail($message, place => "$file:$line");
}

1;
