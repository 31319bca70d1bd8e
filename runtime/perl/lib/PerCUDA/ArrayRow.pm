package PerCUDA::ArrayRow;

# A row of a PerCUDA::Array.

use v5.36;

use parent 'PerCUDA::Row';

sub of_array ($array) { return __PACKAGE__->view($array, $array->type, $array->shape) }

sub element ($self, @subscripts) {
    my $bytes = PerCUDA::Glue::element_bytes($self->{array}, \@subscripts);
    return unpack $self->{type}, $bytes if $self->{type} ne 'f16';
    return PerCUDA::Glue::from_packed($bytes, 'f16', [1])->to_perl->[0];
}

sub set_element ($self, $number, @subscripts) {
    my $bytes =
      $self->{type} eq 'f16' ? PerCUDA::Glue::from_nested([$number], 'f16')->to_packed : pack $self->{type},
      $number;
    PerCUDA::Glue::set_element_bytes($self->{array}, \@subscripts, $bytes);
    return;
}

1;
