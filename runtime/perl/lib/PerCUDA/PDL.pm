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
    my $call = sub (@lent) { PerCUDA::Glue::perform($holder, $action, $argument_count, @lent) };
    return with_loans(PerCUDA::Glue::binding($holder), $call, $argument_count, @values);
}

# Makes the call with a typed array in place of each ndarray.
sub with_loans ($binding, $call, $argument_count, @values) {
    local $@ = q{};
    my @loans = loans_for($binding, $argument_count, @values);
    check_type($_) for @loans;
    check_aliases(@loans);

    my $result;
    my $succeeded = eval {
        @values[ $_->{indices}->@* ] = (lend($_, $binding->{is_plain})) x $_->{indices}->@* for @loans;
        $result = $call->(@values);
        check_shape($_) for grep { $_->{written} && $_->{array} } @loans;
        find_writes(grep { $_->{array} } @loans) if $binding->{is_plain};
        1;
    };
    my $error = $@;
    take_back($_) for grep { defined $_->{lent} } @loans;
    die $error if !$succeeded;    ## no critic (RequireCarping): it has its place already
    return $result;
}

# One for each ndarray, however often it is passed.
sub loans_for ($binding, $argument_count, @values) {
    my (@loans, %loan_of);
    for my $index (grep { is_instance($values[$_], 'PDL') } keys @values) {
        my $parameter = $index < $argument_count ? $binding->{parameters}[$index] : undef;
        my $ndarray   = $values[$index];
        my $loan      = $loan_of{ address($ndarray) } //= do {
            my $name = $parameter ? "\$$parameter->{name}" : 'an ndarray';
            push @loans, { ndarray => $ndarray, name => $name, place => $binding->{place} };
            $loans[-1];
        };
        $loan->{written}  ||= $parameter && $parameter->{written} && !$binding->{is_plain};
        $loan->{is_outer} ||= $index >= $argument_count;
        push $loan->{indices}->@*, $index;
    }
    return @loans;
}

# Only its run shows what a plain kernel writes, and then only among its arguments.
sub find_writes (@loans) {
    my @judged = map { +{ %$_, written => was_written($_) } } @loans;
    check_aliases(@judged);
    $loans[$_]{written} = $judged[$_]{written} for keys @loans;
    return;
}

sub was_written ($loan) {
    return 1 if PerCUDA::Glue::was_written($loan->{array});
    return $loan->{is_outer} && (!defined $loan->{before} || $loan->{before} ne $loan->{array}->to_packed);
}

# The ndarray that a slice, or a slice of a slice, is cut from.
sub root_of ($ndarray) {
    while (my $transform = $ndarray->trans_parent) { ($ndarray) = $transform->parents }
    return $ndarray;
}

sub refuse ($loan, $message, $help) { return fail($message, place => $loan->{place}, help => $help) }

sub check_type ($loan) {
    my ($ndarray, $name) = $loan->@{qw(ndarray name)};
    my $type = $ndarray->type;
    refuse($loan, "$name is a null ndarray", 'make it with `zeroes`') if $ndarray->isnull;
    refuse($loan, "$name is of PDL's type $type, which a kernel cannot take", 'convert it with `double`')
      if !$LETTER{$type};
    refuse($loan, "$name has bad values", 'replace them with `setbadtoval`')
      if $ndarray->badflag && $ndarray->nbad;
    return;
}

sub check_aliases (@loans) {
    for my $loan (grep { $_->{written} } @loans) {
        my $writes = "alias: the kernel writes $loan->{name}";
        for my $rival (grep { $_ != $loan } @loans) {
            next if root_of($rival->{ndarray})->address != root_of($loan->{ndarray})->address;
            refuse($loan, "$writes, which may share memory with $rival->{name}", 'pass a `copy` of one');
        }
        refuse($loan, "$writes, which holds one element in several places", 'pass a `copy`')
          if repeats_elements($loan->{ndarray});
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

sub lend ($loan, $may_be_written) {
    my $ndarray = $loan->{ndarray};
    return $ndarray->sclr if $ndarray->ndims == 0;

    # A write to the data of a slice would be lost, and PDL does not give out that of a mapped file.
    $loan->{copied} = $ndarray->trans_parent || $ndarray->donttouch || $ndarray->nelem <= $INLINE_ELEMENTS;
    my $lent = $loan->{lent} = $loan->{copied} ? $ndarray->copy : $ndarray;
    $loan->{array} = PerCUDA::Glue::over_string(
        ${ $lent->get_dataref },
        $LETTER{ $lent->type },
        [ reverse $lent->dims ],
        $loan->{written} || $may_be_written, $ndarray
    );
    $loan->{before} = $loan->{array}->to_packed if $may_be_written && $loan->{is_outer} && $loan->{copied};
    return $loan->{array};
}

# The perl engine gives an empty typed array the grid's shape, which the ndarray behind it cannot follow.
sub check_shape ($loan) {
    return if !$loan->{ndarray}->isempty || PerCUDA::Array::element_count($loan->{array}->shape) == 0;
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
