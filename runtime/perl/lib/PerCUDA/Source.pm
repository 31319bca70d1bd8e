package PerCUDA::Source;

# Finds the text of a compiled sub. B::Deparse does not give back what was written, so perl is told to keep the
# lines that it reads, as it does for a debugger.

use v5.36;

use PerCUDA::Support qw(glob_named refuse);

my $KEEP_SOURCE = 0x400;    # In $^P.

my %HINT = (integer => 0x1, locale => 0x14, overloaded_numbers => 0x3000);

my %earlier_lines;          # By file: what perl had read before it began to keep lines.

sub kept_lines ($file) {
    return $main::{"_<$file"} ? *{ glob_named("main::_<$file") }{ARRAY} // [] : [];
}

sub lines_on_disk ($file) {
    local ($/, $., $!) = ("\n", undef, 0);    ## no critic (RequireLocalizedPunctuationVars)
    -f $file and open my $handle, '<:raw', $file or return;
    my @lines = (undef, readline $handle);
    close $handle;
    return \@lines;
}

# `use PerCUDA` is at this line of this file.
sub start_keeping ($file, $line) {
    $^P |= $KEEP_SOURCE;
    return if $line == 0 || defined kept_lines($file)->[1];

    my $current = PerCUDA::Glue::text_being_compiled() // q{};
    my $first   = $file =~ /\A [(] eval [ ]/x ? 1 : $line;
    $earlier_lines{$file} = lines_on_disk($file) // [ (undef) x $first, split /^/mx, $current ];
    return;
}

# The text of a file in two parts: before this line, and from it on.
sub text_around ($file, $line) {
    my $kept = kept_lines($file);
    $earlier_lines{$file} //= lines_on_disk($file) if !defined $kept->[1];
    my $earlier = $earlier_lines{$file} // [];
    my @lines =
      map { $kept->[$_] // $earlier->[$_] // "\n" } 1 .. ($#$kept > $#$earlier ? $#$kept : $#$earlier);
    my $before = join q{}, splice @lines, 0, $line > 0 ? $line - 1 : 0;
    return ($before, join q{}, @lines);
}

# These take a B::CV.

# The ops that make a `my sub` come before it.
sub first_statement ($op) {
    return $op if $op->isa('B::COP');
    return     if !($op->flags & B::OPf_KIDS());
    my ($kid, $statement) = ($op->first);
    $kid = $kid->sibling while $$kid && !($statement = first_statement($kid));
    return $statement;
}

sub name_of ($cv) {
    return $cv->CvFLAGS & B::CVf_ANON() ? undef : $cv->NAME_HEK // $cv->GV->NAME;
}

sub first_own_variable ($cv) {
    my ($first) =
      grep { ($_->PV // q{}) =~ /\A [\$@]/x && !($_->FLAGS & B::SVf_FAKE()) } $cv->PADLIST->NAMES->ARRAY;
    return $first ? $first->PV : q{};
}

sub header_pattern ($name, $attribute) {
    return qr/sub \s+ (?: \w* :: )* \Q$name\E \b (?! \s* ; )/x if defined $name;
    return qr/sub \s* (?= [(:{] )/x                            if !defined $attribute;
    return qr/sub \b (?= (?: (?! \b sub \b ) [^{] )*? \Q$attribute\E )/x;
}

# Where the sub may start, given that its first statement is on the line that runs from $line_start to $line_end.
sub possible_starts ($text, $pattern, $line_start, $line_end) {
    my ($earlier, @on_line);
    while ($text =~ /(?<! [\w\$@%&] ) $pattern/gx) {
        my $start = $-[0];
        last if $start >= $line_end;
        next if text_before($text, $start) =~ /(?: \A | \s ) [#]/x && $start < $line_start;
        $start < $line_start ? ($earlier = $start) : push @on_line, $start;
    }
    return @on_line if !defined $earlier;
    my $has_statements = substr($text, $earlier, $line_start - $earlier) =~ /[;}]/x;
    return @on_line && $has_statements ? @on_line : ($earlier, @on_line);
}

# The start of the line that holds this offset, up to the offset.
sub text_before ($text, $offset) {
    my $start = $offset > 0 ? rindex($text, "\n", $offset - 1) + 1 : 0;
    return substr $text, $start, $offset - $start;
}

sub start_of ($cv, $attribute, $text, $line_start) {
    my $line_end = index("$text\n", "\n", $line_start);
    my @starts   = possible_starts($text, header_pattern(name_of($cv), $attribute), $line_start, $line_end);
    return @starts if @starts < 2;

    my $variable = first_own_variable($cv);
    my @likely =
      grep { substr($text, $_) =~ /\A sub (?: (?! \b sub \b ) [^\$@] )* ([\$@] \w+)/x && $1 eq $variable }
      @starts;
    return @likely ? @likely : @starts;
}

# The hints have the number of a bundle of features, or else the features are named one by one.
sub has_bitwise_feature ($statement) {
    my ($bundle_of_v5_28, $no_bundle) = (5, 15);
    my $bundle = $statement->hints >> 26 & $no_bundle;
    return $bundle == $no_bundle ? $statement->hints_hash->HASH->{feature_bitwise} : $bundle >= $bundle_of_v5_28;
}

# Whether perl gives no warning of this category at the statement.
sub is_silent ($statement, $category) {
    my $mask = $statement->warnings;
    return !vec $mask->PV, $warnings::Offsets{$category}, 1 if !$mask->isa('B::SPECIAL');    ## no critic (ProhibitPackageVars)
    my $setting = $B::specialsv_name[$$mask];                                                ## no critic (ProhibitPackageVars)
    return $setting =~ /NONE/x || $setting !~ /ALL/x && !$^W;
}

# A sub as the compiler takes it: its file, line, package, text from `sub` on, and the pragmas that hold.
# $attribute is the sub's :Kernel attribute as written, if it is known to have one.
sub of_code ($code, $attribute = undef) {
    require B;
    my $cv        = B::svref_2object($code);
    my $name      = name_of($cv) // 'an anonymous sub';
    my $statement = !$cv->XSUB && ${ $cv->ROOT } && first_statement($cv->ROOT)
      or refuse("$name has no Perl statements to compile");
    my ($file, $line) = ($statement->file, $statement->line);
    my $place = "$file:$line";
    if ($statement->hints & $HINT{overloaded_numbers}) {
        refuse(
            'not supported: numbers that `use bigint` or its like overloads',
            place => $place,
            help  => 'end its scope before the sub'
        );
    }

    my ($before, $rest) = text_around($file, $line);
    my $text = $before . $rest;
    my ($start, @rivals) = start_of($cv, $attribute, $text, length $before);
    refuse("cannot find the text of $name", place => $place, help => 'put `use PerCUDA` before it is loaded')
      if !defined $start;
    refuse(
        'cannot tell this sub from its neighbour',
        place => $place,
        help  => 'start each on a line of its own'
    ) if @rivals;

    return {
        file          => $file,
        line          => 1 + (substr($text, 0, $start) =~ tr/\n//),
        text          => (text_before($text, $start) =~ tr/\t/ /cr) . substr($text, $start),
        package       => $statement->stashpv,
        use_integer   => $statement->hints & $HINT{integer},
        use_locale    => $statement->hints & $HINT{locale},
        accepts_undef => is_silent($statement, 'uninitialized'),
        accepts_text  => is_silent($statement, 'numeric'),
        string_bits   => !has_bitwise_feature($statement),
    };
}

1;
