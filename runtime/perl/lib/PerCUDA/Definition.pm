package PerCUDA::Definition;

# Turns the options of PerCUDA->new into a definition, as a :Kernel sub has.
#
# A definition is a hash. It has `package` and `options`, the Perl text between the attribute's parentheses. One
# from here also has either the `code` that it came from, or a `file` and two texts of a sub: `text` for the compiler,
# and `perl` for perl.

use v5.36;

use PerCUDA::Support qw(fail);
use PerCUDA::Values  qw(evaluate is_array is_code literal);

sub from_options ($options, $package, $file, $line) {
    my $source = delete $options->{source};
    delete $options->@{ grep { !defined $options->{$_} } keys %$options };
    return from_code($source, $options) if is_code($source);
    fail("PerCUDA->new needs a source: a kernel's body as text, or a code reference")
      if !defined $source || ref $source;
    return from_body($source, $options, $package, "(source at $file line $line)");
}

sub options_of ($definition) {
    return $definition->{evaluated_options} //=
      evaluate("package $definition->{package}; no strict; no warnings; +{ $definition->{options}\n}");
}

sub code_of ($definition) {
    return $definition->{code} // ($definition->{evaluated_body} //= evaluate($definition->{perl}));
}

sub is_perl ($definition) {
    local ($@, $!, $SIG{__DIE__}) = (q{}, 0, undef);    ## no critic (RequireLocalizedPunctuationVars)
    return eval { code_of($definition) } ? 1 : 0;
}

sub spell_options ($options) {
    return join ', ', map { "$_ => " . literal($options->{$_}) } sort keys %$options;
}

# The parameters are the names in `argument`, unless the body takes them from @_.
sub signature_for ($body, $pairs) {
    return q{} if !$pairs || $body =~ /^ \s* my \b [^;=]* = \s* (?: \@_ | shift ) \s* ;/mx;
    fail('the option `argument` takes a reference to pairs of a name and a type')
      if !is_array($pairs) || @$pairs % 2;
    my @names = map { $_ // q{} } @$pairs[ grep { $_ % 2 == 0 } keys @$pairs ];
    for my $name (grep { !/\A [[:alpha:]_] \w* \z/ax } @names) {
        fail("'$name' in the option `argument` is not a name", help => 'write it without a sigil');
    }
    return '(' . join(', ', map { "\$$_" } @names) . ')';
}

# The header is line 0, so that an error counts lines as the body's author does.
sub from_body ($body, $options, $package, $file) {
    my $spelled  = spell_options($options);
    my $rest     = signature_for($body, $options->{argument}) . " {\n$body\n}";
    my $prologue = "package PerCUDA; our (\$x, \$y, \$z); package $package; no strict 'vars';";
    my $label    = $file =~ tr/"\n/' /r;
    return {
        package => $package,
        options => $spelled,
        file    => $file,
        text    => "sub :Kernel($spelled) $rest",
        perl    => qq{$prologue\n#line 0 "$label"\nsub $rest},
    };
}

# Options given here win over those of the sub's own attribute.
sub from_code ($code, $options) {
    my $own = PerCUDA::Glue::definition($code);
    return {
        package => 'main',
        options => spell_options({ ($own ? options_of($own)->%* : ()), %$options }),
        code    => $code
    };
}

1;
