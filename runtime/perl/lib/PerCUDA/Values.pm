package PerCUDA::Values;

# Perl values: what they are, and the way to Perl text and back.

use v5.36;
no warnings 'experimental::builtin';

use Exporter         qw(import);
use PerCUDA::Support qw(fail);

our @EXPORT_OK = qw(address evaluate is_array is_code is_instance is_literal literal);

sub is_array ($value) { return (builtin::reftype($value) // q{}) eq 'ARRAY' }
sub is_code  ($value) { return (builtin::reftype($value) // q{}) eq 'CODE' }
sub address  ($value) { return builtin::refaddr($value) }

sub is_instance ($value, $class) { return builtin::blessed($value) && $value->isa($class) }

# Whether it is a number, a string, undef, or an array or a hash of those.
sub is_literal ($value, $depth = 0) {
    return 1 if !ref $value;
    return 0 if !is_array($value) && ref $value ne 'HASH' || $depth > 32;
    return !grep { !is_literal($_, $depth + 1) } is_array($value) ? @$value : values %$value;
}

# Perl text for such a value. It is all on one line, and reads back exactly.
sub literal ($value) {
    return 'undef' if !defined $value;
    if (ref $value) {
        my $is_hash = ref $value eq 'HASH';
        fail('not supported: a value that is neither a number, a string, nor an array or a hash of them')
          if !is_literal($value);
        my $items = join ', ', map { literal($_) } $is_hash ? $value->%{ sort keys %$value } : @$value;
        return $is_hash ? "+{$items}" : "[$items]";
    }
    return $value ? '1' : '0'     if builtin::is_bool($value);
    return number_literal($value) if builtin::created_as_number($value);
    return $value     if $value =~ /\A -? (?: 0 | [1-9][0-9]* ) (?: [.][0-9]+ )? \z/x && 0 + $value eq $value;
    return "'$value'" if $value =~ /\A \w* \z/ax;
    return q{"} . ($value =~ s/([^\w ])/sprintf '\\x{%x}', ord $1/agerx) . q{"};
}

sub number_literal ($number) {
    my $infinity = '9**9**9';
    my $sign     = vec(pack('d>', $number), 7, 1) ? q{-} : q{};
    return "(${sign}abs($infinity - $infinity))"    if $number != $number;
    return $number > 0 ? $infinity : "(-$infinity)" if $number * 0 != 0;
    my $printed = "$number";
    return $printed == $number ? $printed : sprintf '%.17g', $number;
}

# The result of Perl text, which sees none of our lexical variables.
sub evaluate {    ## no critic (RequireArgUnpacking)
    local $@ = q{};
    return eval($_[0]) // die $@;    ## no critic (ProhibitStringyEval RequireCarping)
}

1;
