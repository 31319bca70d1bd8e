package PerCUDA::NdarrayRow;

# A row of an ndarray, for a marked sub that perl runs.

use v5.36;

use parent 'PerCUDA::Row';
use PerCUDA::Ndarray qw(letter_of);
use PerCUDA::Support qw(glob_named);

our $IS_WANTED;    ## no critic (ProhibitPackageVars): the XS makes it true while such a sub runs

# Elsewhere the ndarray stands for itself, so that a subscript dies as it always has.
sub rows_of ($ndarray, @) {
    return $ndarray if !$IS_WANTED || $ndarray->ndims == 0;
    return __PACKAGE__->view($ndarray, letter_of($ndarray), [ reverse $ndarray->dims ]);
}

# Gives the glob of the switch.
sub overload_ndarrays () {
    overload::OVERLOAD(PDL => '@{}' => \&rows_of);
    return glob_named(__PACKAGE__ . '::IS_WANTED');
}

# PDL gives a bad value as a word, which perl would take for 0.
sub element ($self, @subscripts) {
    my $value = $self->{array}->at(reverse @subscripts);
    if ($self->{array}->badflag && $value eq 'BAD') {
        $self->refuse('the ndarray has bad values; replace them with `setbadtoval`');
    }
    return $value;
}

sub set_element ($self, $number, @subscripts) {
    $self->{array}->set(reverse(@subscripts), $number);
    return;
}

1;
