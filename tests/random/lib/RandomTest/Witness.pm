package RandomTest::Witness;

# Runs a program in perl once more, with each number passing through a sub that notes what is remarkable about it.
# That tells whether perl's own run calls for an error, or for the manual's exception on large doubles.
use v5.36;

use List::Util ();

use RandomTest::Outcome qw(outcome_in_perl);
use RandomTest::Tree    qw(source_of);

my %seen;

sub note ($value, $may_hold_fraction) {
    no warnings 'numeric';
    return $seen{undef} = 1 if !defined $value;
    return                  if abs $value < 2**53;
    $seen{past_53_bits} = 1;
    $seen{rounded}      = 1 if $may_hold_fraction && abs $value <= 2**64;
    return;
}

# These give their argument itself, so that a variable stays one.
## no critic (RequireArgUnpacking)
sub int_value : lvalue { note($_[0], 0); return $_[0] }
sub num_value : lvalue { note($_[0], 1); return $_[0] }
## use critic

# The compiler folds constants as perl does, so one that leaves the integers is a double.
sub constant ($value) {
    note($value, 0);
    $seen{rounded} = 1 if defined $value && $value =~ /e/x;
    return $value;
}

sub spelt_integer ($text) { return $text }

# Notes each value, and each total on the way. List::Util goes on in doubles once it has met a string or false.
sub folded ($fold, $may_hold_fraction, @values) {
    note($_, $may_hold_fraction) for @values;
    for my $total (map { $fold->(@values[ 0 .. $_ ]) } keys @values) {
        note($total, $may_hold_fraction || $total =~ /e/x && abs $total <= 2**63);
    }
    return $fold->(@values);
}

sub watched ($symbol, $text) {
    return "RandomTest::Witness::spelt_integer($text)" if $symbol eq 'int_spelling';
    if (my ($type) = $symbol =~ /\A (int|num) _fold \z/x) {
        my $may_hold_fraction = $type eq 'num' ? 1 : 0;
        return $text =~ s/\A (\w+) [(]/RandomTest::Witness::folded(\\&$1, $may_hold_fraction, /rx;
    }
    $symbol = 'num' if $symbol eq 'inexact';
    my ($type) = $symbol =~ /\A (int|num) (?: _ \w* (?: datum | result | update ) )? \z/x or return $text;
    my $sub    = $type eq 'int' && $text !~ /[\$@]/x ? 'constant' : "${type}_value";
    return "RandomTest::Witness::$sub(scalar($text))";
}

# A hash with any of the keys undef, past_53_bits and rounded.
sub testimony ($tree) {
    %seen = ();
    my $source = source_of($tree, \&watched);
    outcome_in_perl($source);

    # If any string of a call looks like a fraction, so may all that are read as numbers.
    $seen{rounded} ||= $seen{past_53_bits} && $source =~ /spelt_integer/x && $source =~ /' \d* [.eE] \d/x;
    return {%seen};
}

1;
