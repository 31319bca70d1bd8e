package PerCUDA::Fallback;

# The seldom used side of leaving a plain kernel to perl. glue/fallback.cpp has the rest.

use v5.36;
no warnings 'experimental::builtin';

use PerCUDA::Support qw(call_in);

# A `size` inside a list is only a parameter's name.
sub is_plain ($definition) { return $definition->{options} =~ s/ \[ [^\]]* \] //grx !~ /\b size \b/x }

# A hash with those of the keys `is_plain`, `is_allowed`, `has_tuning_options` and `engine` that hold. They are read
# here, since the compiler may never see the sub.
sub options_for ($definition) {
    return $definition->{fallback} //= do {
        local ($@, $SIG{__DIE__}) = (q{}, undef);

        # The compiler says what is wrong with options that perl cannot read.
        my $options = $definition->{options} =~ /\S/x ? eval { call_in(Definition => 'options_of', $definition) } : {};
        my %holds   = (
            is_plain           => is_plain($definition),
            has_tuning_options => !$options || scalar(grep { !/\A (?: engine | fallback ) \z/x } keys %$options),
            engine             => $options->{engine},

            # Nothing would hold perl to a timeout.
            is_allowed => $options->{fallback} // !$options->{timeout},
        );
        +{ %holds{ grep { $holds{$_} } keys %holds } };
    };
}

sub body_of ($holder) {
    return $holder if builtin::reftype($holder) eq 'CODE';
    return call_in(Definition => 'code_of', PerCUDA::Glue::definition($holder));
}

sub name_of ($holder) {
    return PerCUDA::Glue::name_of(body_of($holder)) // 'a kernel';
}

# It is called as the sub ends. The next $frames frames are at the sub's last statement and at its call, or only
# at a runner's call. `no warnings` at either silences it.
sub warn_of_slow_sub ($holder, $error, $frames) {
    local ($@, $!) = ($@, $! + 0);    ## no critic (RequireLocalizedPunctuationVars)
    my @levels = grep { defined +(caller $_)[9] } 1 .. $frames;
    for my $level (@levels) {
        return if !warnings::enabled_at_level('PerCUDA', $level);
    }
    return if !@levels;
    my ($place, $reason) = $error =~ /\A (?: (.*?) :[ ] )? error:[ ] (.*)/x;
    my $name = call_in(Fallback => 'name_of', $holder);
    warnings::warnif_at_level('PerCUDA', $levels[-1],
        "perl has run $name for over a second, as PerCUDA did not compile it ($reason" . ($place ? ", at $place)" : ')'));
    return;
}

1;
