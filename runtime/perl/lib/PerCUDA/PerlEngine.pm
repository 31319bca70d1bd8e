package PerCUDA::PerlEngine;

# The perl engine: perl runs the sub's own body for each cell, on copies of the arrays. Typed arrays keep the
# store rule, and the caller's arrays change only when every cell has run.

use v5.36;

use PerCUDA::Definition ();
use PerCUDA::TypedRow   ();
use PerCUDA::Values     qw(address is_code is_instance);

my $COMPILE = 1;    # Action::Compile in the XS.

# The XS calls this in place of PerCUDA::Glue::perform.
sub perform ($holder, $action, $argument_count, @values) {
    PerCUDA::Glue::perform($holder, $COMPILE, $argument_count, @values);
    my $definition = PerCUDA::Glue::definition($holder);
    my $binding    = PerCUDA::Glue::binding($holder);
    my $parameters = $binding->{parameters};
    my @outer      = splice @values, $argument_count;

    my @grid = grid($definition, $parameters, @values);
    push @values, $grid[0] if takes_default_n($definition, $parameters, scalar @values);

    my %copies;
    my @arguments = map { working_value($values[$_], $parameters->[$_], \@grid, \%copies) } keys @values;
    my $code      = is_code($holder) ? $holder : PerCUDA::Definition::code_of($definition);
    my $cells     = sub { run_cells($code, \@grid, @arguments) };
    with_perl_arrays($binding->{variables}, \@outer, \%copies,
        sub { PerCUDA::Glue::with_own_body($code, $cells) });
    write_back($_->{original}, $_->{data}) for grep { $_->{written} } values %copies;
    return;
}

sub is_typed ($value) { return is_instance($value, 'PerCUDA::Array') }

sub shape_of ($value) {
    return $value->shape->@* if is_typed($value);
    return ref $value ? (scalar @$value, shape_of($value->[0])) : ();
}

sub grid ($definition, $parameters, @values) {
    my $options = PerCUDA::Definition::options_of($definition);
    my %given   = map { $parameters->[$_]{name} => $values[$_] } keys @values;
    my @grid    = map { ref $given{$_} ? shape_of($given{$_}) : $given{$_} // $_ }
      ref $options->{size} ? $options->{size}->@* : $options->{size};
    $#grid = $options->{dim} - 1 if $options->{dim};
    return map { $_ // 0 } @grid;
}

# A last parameter named N that is left out, and has no default in the signature.
sub takes_default_n ($definition, $parameters, $given) {
    return
         $given == $#$parameters
      && $parameters->[-1]{name} eq 'N'
      && $definition->{sub}{text} !~ /\A [^{]* \$N \s* =/x;
}

sub deep_copy ($value) {
    return ref $value->[0] ? [ map { deep_copy($_) } @$value ] : [@$value];
}

sub zeros ($length, @inner) {
    return @inner ? [ map { zeros(@inner) } 1 .. $length ] : [ (0) x $length ];
}

sub tied_rows ($data, $type) {
    return [ map { tied_rows($_, $type) } @$data ] if ref $data->[0];
    tie my @row, 'PerCUDA::TypedRow', $type, $data;
    return \@row;
}

# What the sub gets for an argument. One array has one copy, however often it is passed.
sub working_value ($value, $parameter, $grid, $copies) {
    my $type = is_typed($value) ? $value->type : $parameter->{type};
    return $type && defined $value ? PerCUDA::array([$value], type => $type)->to_perl->[0] : $value
      if !ref $value;

    my $copy = $copies->{ address($value) } //= do {
        my $typed = is_typed($value) ? $value : $type && PerCUDA::array($value, type => $type);
        +{ original => $value, data => $typed ? $typed->to_perl : deep_copy($value) };
    };
    return $copy->{data} if !$parameter->{written};

    $copy->{written} = 1;
    $copy->{data}->@* = zeros(@$grid)->@* if !$copy->{data}->@*;
    return $type ? tied_rows($copy->{data}, $type) : $copy->{data};
}

# Does the work while each outer scalar that holds a typed array, or an argument, holds its Perl copy instead.
sub with_perl_arrays ($variables, $values, $copies, $work) {
    my @indices = grep {
        ref $variables->[$_] eq 'REF' && (is_typed($values->[$_]) || $copies->{ address($values->[$_]) })
    } keys @$values;
    my @saved = map { $variables->[$_]->$* } @indices;
    $variables->[$_]->$* = working_value($values->[$_], {}, [], $copies) for @indices;
    local $@ = q{};
    my $succeeded = eval { $work->(); 1 };
    $variables->[$_]->$* = shift @saved for @indices;
    die $@ if !$succeeded;    ## no critic (RequireCarping): it has its place already
    return;
}

sub run_cells ($code, $grid, @arguments) {
    my @subscripts = \($PerCUDA::x, $PerCUDA::y, $PerCUDA::z);
    my ($outer, $middle, $inner)  = ((map { \my $unused } @$grid .. 2), @subscripts[ keys @$grid ]);
    my ($planes, $rows, $columns) = ((1) x (3 - @$grid), @$grid);
    $$_ = 0 for @subscripts;

    ## no critic (RequireCarping): perl's own words, at the kernel's line
    local $SIG{__WARN__} =
      sub ($warning) { $warning =~ /\A Use[ ]of[ ]uninitialized/x ? die $warning : warn $warning };
    for my $plane (0 .. $planes - 1) {
        for my $row (0 .. $rows - 1) {
            ($$outer, $$middle) = ($plane, $row);
            for my $column (0 .. $columns - 1) {
                $$inner = $column;
                $code->(@arguments);
            }
        }
    }
    return;
}

sub write_back ($original, $data) {
    return PerCUDA::Glue::assign($original, $data) if is_typed($original);
    if (ref $data->[0]) {
        write_back($original->[$_] //= [], $data->[$_]) for keys @$data;
    } else {
        @$original[ keys @$data ] = @$data;
    }
    return;
}

1;
