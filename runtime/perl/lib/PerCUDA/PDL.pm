package PerCUDA::PDL;

# Lends the memory of PDL's ndarrays to a call. PDL is loaded only by `to_pdl`.

use v5.36;

use PerCUDA::Ndarray qw(is_read_only letter_of note_change raw_copy repeats_elements root_of);
use PerCUDA::Support qw(fail is_refusal refusal_in refuse);
use PerCUDA::Values  qw(address is_instance);

my $COMPILE = 1;    # Of Action in the XS.

# PDL may keep up to this many in the ndarray itself. Its string is then a copy, and perhaps a stale one.
my $INLINE_ELEMENTS = 32;

# The XS calls this in place of PerCUDA::Glue::perform when a value is an ndarray.
sub perform ($holder, $action, $argument_count, @values) {
    my $call = sub ($asked, @lent) { PerCUDA::Glue::perform($holder, $asked // $action, $argument_count, @lent) };
    return with_loans(PerCUDA::Glue::binding($holder), $call, $argument_count, @values);
}

# The same for a launch of hand-written CUDA.
sub launch ($binding, $launch, @arguments) {
    my $refusal = with_loans($binding, sub ($, @lent) { $launch->(@lent); return }, scalar @arguments, @arguments);
    return $refusal && PerCUDA::Glue::raise($$refusal);
}

# Makes the call with a typed array in place of each ndarray. Gives its result, or a refusal.
sub with_loans ($binding, $call, $argument_count, @values) {
    local $@ = q{};
    my @loans   = loans_for($binding, $argument_count, @values);
    my $refusal = refusal_in(sub { check_type($_) for @loans; check_writes(@loans) });
    return $refusal if $refusal;

    my $result;
    my $succeeded = eval {
        @values[ $_->{indices}->@* ] = (lend($_, $binding->{is_plain})) x $_->{indices}->@* for @loans;
        my @arrays = grep { $_->{array} } @loans;
        $result = $binding->{is_plain} ? call_plain($call, \@arrays, @values) : $call->(undef, @values);
        check_shape($_) for grep { $_->{written} } @arrays;
        1;
    };
    my $error = $@;
    take_back($_) for grep { defined $_->{lent} } @loans;
    die $error if !$succeeded;    ## no critic (RequireCarping): it has its place already
    fill_null($_, $result) for is_refusal($result) ? () : grep { $_->{stand_in} } @loans;
    return $result;
}

# One for each ndarray, however often it is passed.
sub loans_for ($binding, $argument_count, @values) {
    my (@loans, %loan_of);
    for my $index (grep { is_instance($values[$_], 'PDL') } keys @values) {
        my $parameter = $index < $argument_count ? $binding->{parameters}[$index] : undef;
        my $ndarray   = $values[$index];

        # The kernel can pass it to PDL's own methods.
        next if $binding->{takes_opaque} && $ndarray->badflag && $ndarray->nbad;
        my $loan      = $loan_of{ address($ndarray) } //= do {
            my $name = $parameter ? "\$$parameter->{name}" : 'an ndarray';
            push @loans, { ndarray => $ndarray, name => $name, place => $binding->{place} };
            $loans[-1];
        };
        $loan->{written}   ||= $parameter && $parameter->{written} && !$binding->{is_plain};
        $loan->{is_output} ||= $parameter && $parameter->{written} && !$binding->{is_launch};
        $loan->{type}      ||= $parameter && $parameter->{type};
        $loan->{is_outer}  ||= $index >= $argument_count;
        push $loan->{indices}->@*, $index;
    }
    return @loans;
}

# Compiling shows which arguments a plain kernel writes. For an outer ndarray only its run does.
sub call_plain ($call, $loans, @values) {
    if (grep { $_->{ndarray}->trans_parent || is_read_only($_->{ndarray}) } @$loans) {
        my $refusal = $call->($COMPILE, @values) // refusal_of_writes(\&is_written_argument, @$loans);
        return $refusal if $refusal;
    }
    my $result = $call->(undef, @values);
    return $result if is_refusal($result);
    my $too_late = refusal_of_writes(\&is_written_outer, @$loans);
    PerCUDA::Glue::raise($$too_late) if $too_late;
    $_->{written} = is_written_argument($_) || is_written_outer($_) for @$loans;
    return $result;
}

sub refusal_of_writes ($is_written, @loans) {
    return refusal_in(
        sub {
            check_writes(map { +{ %$_, written => $is_written->($_) } } @loans);
        }
    );
}

sub is_written_argument ($loan) { return scalar PerCUDA::Glue::was_written($loan->{array}) }

sub is_written_outer ($loan) {
    return $loan->{is_outer} && (!defined $loan->{before} || $loan->{before} ne $loan->{array}->to_packed);
}

sub refuse_loan ($loan, $message, $help) { return refuse($message, place => $loan->{place}, help => $help) }

sub check_type ($loan) {
    my ($ndarray, $name) = $loan->@{qw(ndarray name)};
    my $type = $ndarray->type;
    refuse_loan($loan, "$name is a null ndarray, and not an output", 'make it with `zeroes`')
      if $ndarray->isnull && !$loan->{is_output};
    refuse_loan($loan, "$name is of PDL's type $type, which a kernel cannot take", 'convert it with `double`')
      if !letter_of($ndarray);
    refuse_loan($loan, "$name has bad values", 'replace them with `setbadtoval`')
      if $ndarray->badflag && $ndarray->nbad;
    return;
}

sub check_writes (@loans) {
    for my $loan (grep { $_->{written} } @loans) {
        my $writes = "the kernel writes $loan->{name}";
        refuse_loan($loan, "$writes, which is read-only", 'pass a `copy`') if is_read_only($loan->{ndarray});
        for my $rival (grep { $_ != $loan } @loans) {
            next if root_of($rival->{ndarray})->address != root_of($loan->{ndarray})->address;
            refuse_loan($loan, "alias: $writes, which may share memory with $rival->{name}",
                'pass a `copy` of one');
        }
        refuse_loan($loan, "alias: $writes, which holds one element in several places", 'pass a `copy`')
          if repeats_elements($loan->{ndarray});
    }
    return;
}

sub lend ($loan, $is_plain) {
    my $ndarray = $loan->{ndarray};

    # A grid gives an empty typed array its shape, and a plain kernel can grow only a Perl array.
    return $loan->{stand_in} = $is_plain ? [] : PerCUDA::zeros([0], type => $loan->{type} || letter_of($ndarray))
      if $ndarray->isnull;
    return $ndarray->sclr if $ndarray->ndims == 0;

    # A write to the data of a slice would be lost, and PDL does not give out that of a mapped file.
    $loan->{copied} =
         $ndarray->trans_parent
      || $ndarray->donttouch
      || $ndarray->nelem <= $INLINE_ELEMENTS
      || is_read_only($ndarray);
    my $lent = $loan->{lent} = $loan->{copied} ? raw_copy($ndarray) : $ndarray;
    $loan->{array} = PerCUDA::Glue::over_string(
        ${ $lent->get_dataref },
        letter_of($lent),
        [ reverse $lent->dims ],
        $loan->{written} || $is_plain, $ndarray
    );
    $loan->{before} = $loan->{array}->to_packed if $is_plain && $loan->{is_outer} && $loan->{copied};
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
        note_change($ndarray);
    }
    return;
}

# $results are those of a plain kernel. An output that is still empty stays null, as after `compile`.
sub fill_null ($loan, $results) {
    my ($ndarray, $stand_in) = $loan->@{qw(ndarray stand_in)};
    for my $result (ref $results ? @$results : ()) {
        $result = $ndarray if ref $result && address($result) == address($stand_in);
    }
    my $array =
      ref $stand_in eq 'ARRAY'
      ? PerCUDA::array($stand_in, type => $loan->{type} || letter_of($ndarray))
      : $stand_in;
    $ndarray .= $array->to_pdl if $array->shape->[0] > 0;
    return;
}

1;
