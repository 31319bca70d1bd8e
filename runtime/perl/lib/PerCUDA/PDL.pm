package PerCUDA::PDL;

# Lends the memory of PDL's ndarrays to a call. PDL is loaded only by `to_pdl`.

use v5.36;

use PerCUDA::Support qw(fail);
use PerCUDA::Values  qw(address is_instance);

my %LETTER =
  qw(sbyte c  byte C  short s  ushort S  long i  ulong I  indx q  longlong q  ulonglong Q  float f  double d);

# PDL may keep up to this many in the ndarray itself. Its string is then a copy, and perhaps a stale one.
my $INLINE_ELEMENTS = 32;

sub from_array ($array) {
    require PDL::Core;
    $array = PerCUDA::Glue::copy($array, 'f') if $array->type eq 'f16';
    my ($type) = grep { $_ ne 'indx' && $LETTER{$_} eq $array->type } keys %LETTER;
    my $ndarray = PDL->new_from_specification(PDL::Type->new($type), reverse $array->shape->@*);
    ${ $ndarray->get_dataref } = $array->to_packed;
    $ndarray->upd_data;
    return $ndarray;
}

# The XS calls this in place of PerCUDA::Glue::perform when a value is an ndarray.
sub perform ($holder, $action, $argument_count, @values) {
    local $@ = q{};
    my $binding = PerCUDA::Glue::binding($holder);
    my (@loans, %loan_of);
    for my $index (grep { is_instance($values[$_], 'PDL') } keys @values) {
        my $parameter = $index < $argument_count ? $binding->{parameters}[$index] : undef;
        my $ndarray   = $values[$index];
        my $loan      = $loan_of{ address($ndarray) } //= do {
            my $name = $parameter ? "\$$parameter->{name}" : 'an ndarray';
            push @loans, { ndarray => $ndarray, name => $name, place => $binding->{place} };
            $loans[-1];
        };
        $loan->{written} ||= $parameter && $parameter->{written};
        push $loan->{indices}->@*, $index;
    }
    check($_, @loans) for @loans;

    my $result;
    my $succeeded = eval {
        @values[ $_->{indices}->@* ] = (lend($_)) x $_->{indices}->@* for @loans;
        $result = PerCUDA::Glue::perform($holder, $action, $argument_count, @values);
        check_shape($_, $values[ $_->{indices}[0] ]) for grep { $_->{written} } @loans;
        1;
    };
    my $error = $@;
    take_back($_) for grep { defined $_->{lent} } @loans;
    die $error if !$succeeded;    ## no critic (RequireCarping): it has its place already
    return $result;
}

# The ndarray that a slice, or a slice of a slice, is cut from.
sub root_of ($ndarray) {
    while (my $transform = $ndarray->trans_parent) { ($ndarray) = $transform->parents }
    return $ndarray;
}

sub check ($loan, @loans) {
    my ($ndarray, $name) = $loan->@{qw(ndarray name)};
    my $refuse = sub ($message, $help) { fail($message, place => $loan->{place}, help => $help) };
    my $type   = $ndarray->type;
    $refuse->("$name is a null ndarray", 'make it with `zeroes`') if $ndarray->isnull;
    $refuse->("$name is of PDL's type $type, which a kernel cannot take", 'convert it with `double`')
      if !$LETTER{$type};
    $refuse->("$name has bad values", 'replace them with `setbadtoval`')
      if $ndarray->badflag && $ndarray->nbad;
    return if !$loan->{written};

    for my $rival (grep { $_ != $loan } @loans) {
        next if root_of($rival->{ndarray})->address != root_of($ndarray)->address;
        $refuse->(
            "alias: the kernel writes $name, which may share memory with $rival->{name}",
            'pass a `copy` of one'
        );
    }
    if (repeats_elements($ndarray)) {
        $refuse->(
            "alias: the kernel writes $name, which holds one element in several places",
            'pass a `copy`'
        );
    }
    return;
}

# Only a view that repeats elements, as a dummy dimension does, can be larger than what it is cut from.
sub repeats_elements ($view) {
    while (my $transform = $view->trans_parent) {
        my ($parent) = $transform->parents;
        return 1 if $view->nelem > $parent->nelem;
        $view = $parent;
    }
    return 0;
}

sub lend ($loan) {
    my $ndarray = $loan->{ndarray};
    return $ndarray->sclr if $ndarray->ndims == 0;

    # A write to the data of a slice would be lost, and PDL does not give out that of a mapped file.
    $loan->{copied} = $ndarray->trans_parent || $ndarray->donttouch || $ndarray->nelem <= $INLINE_ELEMENTS;
    my $lent = $loan->{lent} = $loan->{copied} ? $ndarray->copy : $ndarray;
    return PerCUDA::Glue::over_string(
        ${ $lent->get_dataref },
        $LETTER{ $lent->type },
        [ reverse $lent->dims ],
        $loan->{written}
    );
}

# The perl engine gives an empty typed array the grid's shape, which the ndarray behind it cannot follow.
sub check_shape ($loan, $array) {
    return if !$loan->{ndarray}->isempty || PerCUDA::Array::element_count($array->shape) == 0;
    return fail("$loan->{name} is empty, and cannot take the grid's shape", place => $loan->{place});
}

sub take_back ($loan) {
    my ($ndarray, $lent) = $loan->@{qw(ndarray lent)};
    return if $ndarray->isempty;

    # The string may have moved to get bytes of its own, and that of a very small ndarray is a copy.
    $lent->upd_data;
    return if !$loan->{written};
    if ($loan->{copied}) {
        $ndarray .= $lent;
    } else {
        # Only a store by PDL itself tells the ndarray's slices that it has changed.
        my @first = (0) x $ndarray->ndims;
        $ndarray->set(@first, $ndarray->at(@first));
    }
    return;
}

1;
