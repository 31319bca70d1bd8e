package PerCUDA::Support;

# What the module's other files share. It loads next to nothing, not even warnings.pm,
# so that `use PerCUDA` stays quick.

use v5.36;

# A form of the path that outlasts a chdir.
sub absolute ($path) { return $path =~ m{\A /}x ? $path : (readlink('/proc/self/cwd') // q{.}) . "/$path" }

# The folder of PerCUDA.pm. The match untaints it: perl has loaded this file from there.
my ($HOME) = absolute(__FILE__) =~ m{\A (.*) PerCUDA/Support[.]pm \z}sx;

sub beside_xs ($name) { return "${HOME}auto/PerCUDA/$name" }

sub glob_named ($name) {
    no strict 'refs';    ## no critic (ProhibitNoStrict)
    return \*{$name};
}

sub import ($class, @names) {
    my $package = caller;
    *{ glob_named("${package}::$_") } = $class->can($_) for @names;
    return;
}

# Calls a function in one of the module's files that are loaded on first need.
sub call_in ($module, $function, @arguments) {
    my $file = "PerCUDA/$module.pm";
    if (!$INC{$file}) {
        local ($@, $!, @INC) = (q{}, 0, $HOME, @INC);    ## no critic (RequireLocalizedPunctuationVars)
        require $file;
    }
    return "PerCUDA::$module"->can($function)->(@arguments);
}

# In the form of the compiler's errors. `place` is "FILE:LINE".
sub error_text ($message, %detail) {
    my $place = $detail{place} ? "$detail{place}: "      : q{};
    my $help  = $detail{help}  ? "help: $detail{help}\n" : q{};
    return "${place}error: $message\n$help";
}

sub fail (@error) { return PerCUDA::Glue::raise(error_text(@error)) }

# As `fail`, for what is a limit of ours, so that perl may run the sub instead. Call it under `refusal_in`.
sub refuse (@error) { die bless \error_text(@error), 'PerCUDA::Refusal' }    ## no critic (RequireCarping)

sub is_refusal ($value) { return ref $value eq 'PerCUDA::Refusal' }

# The refusal that ends $work, or undef. The program's hook for errors does not see it.
sub refusal_in ($work) {
    local $@ = q{};
    my $error = do {
        local $SIG{__DIE__} = undef;
        eval { $work->(); 1 } ? undef : $@;
    };
    die $error if defined $error && !is_refusal($error);    ## no critic (RequireCarping): it has its place already
    return $error;
}

# Each pair is a handle and its text.
sub print_pairs (@pairs) {
    local ($,, $\) = (undef, undef);
    while (my ($handle, $text) = splice @pairs, 0, 2) { print {$handle} $text }
    return;
}

sub options_from ($function, $known, @pairs) {
    fail("$function takes its options as pairs of a name and a value") if @pairs % 2;
    my %options = @pairs;
    for my $name (sort keys %options) {
        next if grep { $_ eq $name } @$known;
        fail("unknown option '$name' for $function", help => 'the options are ' . join ', ', @$known);
    }
    return \%options;
}

1;
