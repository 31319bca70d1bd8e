package PerCUDA::PerlEngine;

# The perl engine, for a grid kernel. The sub's own body runs on the caller's data, which is put back if it
# dies. An array with a type or a fixed shape is replaced for that time by a stand-in, made of Perl arrays.

use v5.36;

use PerCUDA::Definition ();
use PerCUDA::Reference  ();
use PerCUDA::Values     qw(address is_code is_instance);

my $COMPILE = 1;    # Of Action in the XS.

# The XS calls this in place of PerCUDA::Glue::perform.
sub perform ($holder, $, $argument_count, @values) {
    PerCUDA::Glue::perform($holder, $COMPILE, $argument_count, @values);
    my $definition = PerCUDA::Glue::definition($holder);
    my $binding    = PerCUDA::Glue::binding($holder);
    my $code       = is_code($holder) ? $holder : PerCUDA::Definition::code_of($definition);
    my @outer      = splice @values, $argument_count;

    my @containers = containers_in([@values], $binding->{variables}->@*);
    my %stand_ins;
    my @data = map { data_for($values[$_], $binding->{parameters}[$_], \%stand_ins) } keys @values;
    data_for($_, undef, \%stand_ins) for grep { is_typed($_) } @outer, map { values_in($_) } @containers;
    my $grid = PerCUDA::Reference::lay_out_grid(description_of($definition, $binding), \@data);

    my %view_of = map { address($_->{data}) => view_of($_) } values %stand_ins;
    $view_of{$_} = $stand_ins{$_}{view} for keys %stand_ins;
    my $call = sub { PerCUDA::Reference::call($code, $grid, 0, @data) };
    undone_if_it_dies(
        \@containers,
        sub {
            replace(\%view_of, \@data, @containers);
            PerCUDA::Glue::with_own_bodies($holder, $code, $call);
        }
    );

    my %original_of = map { address($_->{view}) => $_->{original} } values %stand_ins;
    replace(\%original_of, @containers);
    write_back($_) for grep { $_->{written} } values %stand_ins;
    return;
}

sub description_of ($definition, $binding) {
    my $options = PerCUDA::Definition::options_of($definition);
    my ($final) = reverse $binding->{parameters}->@*;
    return {
        size           => ref $options->{size} ? $options->{size} : [ $options->{size} // () ],
        dim            => $options->{dim},
        parameters     => $binding->{parameters},
        implies_extent => $final && $final->{name} eq 'N' && !$binding->{has_last_default},
    };
}

sub is_typed ($value) { return is_instance($value, 'PerCUDA::Array') }

# What the sub gets for a value. One array has one stand-in, however often it is met.
sub data_for ($value, $parameter, $stand_ins) {
    my $type = is_typed($value) ? $value->type : $parameter->{type};
    return PerCUDA::array([$value], type => $type)->to_perl->[0] if $type && defined $value && !ref $value;
    return $value if !$type && !($parameter->{written} && ref $value) || !ref $value;

    my $original = PerCUDA::Glue::lender($value) // $value;
    my $stand_in = $stand_ins->{ address($original) } //= do {
        my $typed = is_typed($value) ? $value : $type && PerCUDA::array($value, type => $type);
        +{ original => $original, array => $value, type => $type, data => $typed ? $typed->to_perl : copy_of($value) };
    };
    $stand_in->{written} ||= $parameter->{written};
    return $stand_in->{data};
}

sub view_of ($stand_in) {
    my ($data, $type) = $stand_in->@{qw(data type)};
    return $stand_in->{view} = $stand_in->{written} ? PerCUDA::Reference::fixed($data, $type, \my $unused) : $data;
}

sub copy_of ($rectangle) {
    my $contents = PerCUDA::Reference::contents_of($rectangle);
    return [ ref $contents->[0] ? map { copy_of($_) } @$contents : @$contents ];
}

# An array of the scalars in an array or a hash, or of the one behind a reference. They are not copies.
sub slots_of ($container) {
    my $aliases = sub { \@_ };    ## no critic (RequireArgUnpacking)
    return $container if ref $container eq 'ARRAY';
    return $aliases->(ref $container eq 'HASH' ? values %$container : $$container);
}

# Copies of the same. Reading them fills no hole of an array.
sub values_in ($container) {
    my @values = slots_of($container)->@*;
    return @values;
}

# These references, and those to the plain arrays and hashes that can be reached from them.
sub containers_in (@roots) {
    my (@found, %seen);
    while (my $container = pop @roots) {
        next if $seen{ address($container) }++ || ref $container eq 'ARRAY' && tied @$container;
        push @found, $container;
        push @roots, grep { ref eq 'ARRAY' || ref eq 'HASH' } values_in($container);
    }
    return @found;
}

sub replace ($by_address, @containers) {
    for my $slots (map { slots_of($_) } %$by_address ? @containers : ()) {
        for my $index (grep { ref $slots->[$_] } keys @$slots) {
            $slots->[$index] = $by_address->{ address($slots->[$index]) } // next;
        }
    }
    return;
}

sub undone_if_it_dies ($containers, $work) {
    my @saved = map { ref eq 'HASH' ? {%$_} : [ values_in($_) ] } @$containers;
    local $@ = q{};
    return if eval { $work->(); 1 };
    my $error = $@;

    # What is read-only dies here, but it has not changed either.
    eval { restore($containers->[$_], $saved[$_]); 1 } or next for keys @saved;
    die $error;    ## no critic (RequireCarping): it has its place already
}

sub restore ($container, $saved) {
    return %$container = %$saved     if ref $container eq 'HASH';
    return $$container = $saved->[0] if ref $container ne 'ARRAY';
    $#$container = $#$saved;
    return @$container[ keys @$saved ] = @$saved;
}

sub write_back ($stand_in) {
    my ($array, $data) = ($stand_in->{array}, copy_of($stand_in->{view}));
    return write_rows($array, $data) if !is_typed($array);
    my $result = PerCUDA::array($data, type => $array->type);
    PerCUDA::Glue::assign($array, $data) if $result->to_packed ne $array->to_packed;
    return;
}

sub write_rows ($array, $data) {
    if (ref $data->[0]) {
        write_rows($array->[$_] //= [], $data->[$_]) for keys @$data;
    } else {
        @$array[ keys @$data ] = @$data;
    }
    return;
}

1;
