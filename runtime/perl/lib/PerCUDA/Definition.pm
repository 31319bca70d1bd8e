package PerCUDA::Definition;

# Turns the options of PerCUDA->new into the text of a :Kernel sub, so that the compiler sees one form.
#
# A definition is a hash. It has `package` and `options`, the Perl text between the attribute's parentheses. One
# for a :Kernel sub has the `attribute` too. One from here has either the `code` that it came from, or the `perl`
# text for it and its `sub`, as PerCUDA::Source::of_code gives it. The binder adds what it compiles.

use v5.36;

use PerCUDA::Source  ();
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
        sub     => { file => $file, line => 0, package => $package, text => "sub :Kernel($spelled) $rest" },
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

# The text of that code, with the definition's options as its attribute.
sub sub_for_code ($definition) {
    my ($code, $spelled) = $definition->@{qw(code options)};
    my $own = PerCUDA::Glue::definition($code);
    my $sub = PerCUDA::Source::of_code($code, $own && $own->{attribute});
    if ($own) {
        my $newlines = $own->{attribute} =~ tr/\n//cdr;
        $sub->{text} =~ s/\b \Q$own->{attribute}\E (?! \w )/Kernel($spelled)$newlines/x;
    } else {
        my $name      = qr/(?: \s+ \w+ (?: :: \w+ )* )?/x;
        my $prototype = qr/(?: \s* [(] [\s\$\@%&*;\\\[\]_+]+ [)] )?/x;
        $sub->{text} =~ s/\A \s* sub $name $prototype \K/ :Kernel($spelled) /x;
    }
    return $sub;
}

1;
