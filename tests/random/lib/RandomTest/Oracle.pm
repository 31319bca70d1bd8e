package RandomTest::Oracle;

# Holds what a kernel does against what perl does with the same program.
use v5.36;

use Exporter   qw(import);
use List::Util qw(any first max);

use RandomTest::Outcome qw(outcome_in_perl outcome_on_engine);
use RandomTest::Tree    qw(source_of);
use RandomTest::Witness ();

our @EXPORT_OK = qw(judge judge_by_interp);

my $FEW_ULPS = 8 * 2**-52;

# Each kind of failure, by words that both perl and a kernel use for it.
my @FAILURES = (
    [ undef    => qr/uninitialized | undefined [ ] value/x ],
    [ undef    => qr/out [ ] of [ ] range | non-creatable | substr [ ] outside/x ],
    [ division => qr/Illegal [ ] division [ ] by [ ] zero/x ],
    [ modulus  => qr/Illegal [ ] modulus [ ] zero/x ],
    [ domain   => qr/Can't [ ] take/x ],
    [ store    => qr/does [ ] not [ ] fit/x ],
    [ range    => qr/Range [ ] iterator [ ] outside/x ],
    [ nan      => qr/Cannot [ ] chr [ ] NaN/x ],
    [ pairs    => qr/Odd [ ] number [ ] of [ ] elements/x ],
    [ text     => qr/isn't [ ] numeric/x ],
);

# The manual leaves these out of grid kernels, but the grammar cannot always. Such a program must be right as a plain kernel.
my @ONLY_IN_PLAIN_KERNELS = (
    'a list whose length is known only at run time',
    'a side effect where `map` or `grep` feeds',
    'changing a variable or an element while a list holds it',
    'strings in an array that holds numbers',
);

sub failure_in ($message) {
    my $known = first { $message =~ $_->[1] } @FAILURES;
    return $known ? $known->[0] : $message =~ /(died [ ] at [ ] \S+)/x ? $1 : ();
}

sub is_near ($got, $wanted) {
    return !defined $got if !defined $wanted;
    return defined $got && ("$got" eq "$wanted" || abs($got - $wanted) <= $FEW_ULPS * max(abs $wanted, 1e-300));
}

sub flattened ($value) {
    return ref $value ? map { flattened($_) } @$value : $value;
}

sub without_signed_zeros ($text) { return $text =~ s/- (?= 0 (?: [.] 0+ )? (?! [.\d] ) )//grx }

sub difference_in_lines ($got, $wanted) {
    my $at = first { ($got->[$_] // q{}) ne ($wanted->[$_] // q{}) } 0 .. max($#$got, $#$wanted);
    return defined $at ? ($got->[$at] // 'nothing') . ', but in perl ' . ($wanted->[$at] // 'nothing') : ();
}

sub difference ($got, $wanted) {
    my @printed = map { [ split /^/mx, without_signed_zeros($_->{printed}) ] } $got, $wanted;
    my @near    = map { [ flattened($_->{near}) ] } $got, $wanted;
    my $far     = first { !is_near($near[0][$_], $near[1][$_]) } keys $near[1]->@*;
    return difference_in_lines($got->{after}, $wanted->{after}), map({ "it prints $_" } difference_in_lines(@printed)),
      defined $far ? "near[$far] is $near[0][$far], but in perl $near[1][$far]" : ();
}

sub is_same ($got, $wanted) { return !$wanted->{error} && !$wanted->{warnings}->@* && !defined((difference($got, $wanted))[0]) }

# Perl's stack does not count references, so an element that `pop` or `shift` takes may be freed while it is still there.
my @taken;
sub kept_pop : prototype(\@) ($array)   { push @taken, \$array->[-1] if @$array; return pop @$array }
sub kept_shift : prototype(\@) ($array) { push @taken, \$array->[0]  if @$array; return shift @$array }

sub keeping_what_is_taken ($symbol, $text) { return $symbol eq 'take' ? "RandomTest::Oracle::kept_$text" : $text }

# List::Util goes on in doubles after a whole number that is a string too, or that perl has once read as a double.
sub uncached (@values) {
    no warnings 'numeric';
    return map { defined && /\A \s* [-+]? \d* \s* \z/x ? 0 + sprintf(q{%s}, $_) : $_ } @values;
}

# And `+` and `-` go further in integers with a whole number that perl has once read as a double.
sub without_cached_conversions ($symbol, $text) {
    return $text =~ s/\A (\w+) [(] (.*) [)] \z/$1(RandomTest::Oracle::uncached($2))/rsx if $symbol =~ /_fold \z/x;
    return $text =~ s/(?<= [ ] [-+] [ ] ) ( \$\$ \w+ \[ [^][]* \] ) (?= ; )/(RandomTest::Oracle::uncached($1))[0]/grx;
}

# And a whole double from 1e15 on is spelt in full once perl has computed with that very scalar.
sub copy_of ($value) { return $value }

sub computing_with_copies ($symbol, $text) {
    return $symbol eq 'num_leaf' && $text =~ /\A \$ /x ? "RandomTest::Oracle::copy_of($text)" : $text;
}

sub is_grid ($source) { return $source =~ /:Kernel [(] size/x }

# Why a kernel's numbers may be IEEE doubles, if they may. The first mention of each array is in the signature.
sub cause_of_doubles ($source) {
    return 'from typed floats' if $source =~ /\b (typed_nums | own_nums) \b .* \b \1 \b/sx;
    my $is_parallel = is_grid($source) || $ENV{PERCUDA_ALWAYS_PARALLEL} && $ENV{PERCUDA_ENGINE} ne 'interp';
    return $is_parallel && $source =~ /\b (nums | real) \b .* \b \1 \b/sx ? 'from a Perl array, in parallel code' : ();
}

sub verdict_on_rounding ($tree) {
    my $cause = cause_of_doubles(source_of($tree));
    return $cause && RandomTest::Witness::testimony($tree)->{rounded} ? ('rounded in IEEE doubles', $cause) : ();
}

# The same cells, in the loops of a plain kernel.
sub as_plain_kernel ($source) {
    my ($parameters) = $source =~ /:Kernel [(] size [^)]* [)] \s* [(] ([^)]*) [)]/x;
    my $columns = $source =~ /\$out -> \[ \$x \] \[ \$y \]/x ? '0 .. $#{ $out->[0] }' : 0;
    return $source =~ s/sub [ ] kernel [ ] :Kernel [(] [^)]* [)] \s* [(]/sub cell (\$x, \$y, /rx
      . "sub kernel :Kernel ($parameters) { for my \$x (keys \@\$out) { cell(\$x, \$_, $parameters) for $columns } return }";
}

sub judge_error ($tree, $got, @failures) {
    my ($message) = $got->{error} =~ /error: [ ] (.*)/x or return ('fault: an error without a place', $got->{error});
    my ($change) = difference_in_lines($got->@{qw(after before)});
    return ('fault: an error changed the arguments', $change) if $change;

    my $failure = failure_in($message) // q{};
    return ('failed as perl does', $failure =~ s/[ ].*//rx) if any { $_ eq $failure } @failures;

    # A kernel tests an operand for undef before it computes the next.
    return ('failed as perl does', $failure) if @failures && $failure eq 'undef' && RandomTest::Witness::testimony($tree)->{undef};
    my @rounded = $failure ? verdict_on_rounding($tree) : ();
    return @rounded ? @rounded : ('fault: an error that perl does not justify', $message);
}

sub allowed_difference ($tree, $got) {
    return 'perl read a freed scalar' if is_same($got, outcome_in_perl(source_of($tree, \&keeping_what_is_taken)));
    return 'perl cached a conversion'
      if any { is_same($got, outcome_in_perl(source_of($tree, $_))) } \&without_cached_conversions, \&computing_with_copies;
    return verdict_on_rounding($tree);
}

# Gives a verdict, which starts with "fault" if the promise is broken, and perhaps a detail.
sub judge ($tree) {
    my $source = source_of($tree);
    my $wanted = outcome_in_perl($source) or return ('fault: the program is not Perl', $@);
    my $got    = outcome_on_engine($source) or return ('fault: PerCUDA does not load the program', $@);
    my $is_beyond_grids = is_grid($source) && any { index($got->{error} // q{}, "not supported: $_") >= 0 } @ONLY_IN_PLAIN_KERNELS;
    $got = outcome_on_engine(as_plain_kernel($source)) if $is_beyond_grids;

    my @failures = map { failure_in($_) } $wanted->{warnings}->@*;
    return ('fault: the program is not Perl', $wanted->{error}) if ($wanted->{error} // q{}) =~ /Undefined [ ] sub/x;
    push @failures, failure_in($wanted->{error}) // 'other' if $wanted->{error};
    return judge_error($tree, $got, @failures) if $got->{error};

    my ($difference) = @failures ? () : difference($got, $wanted);
    return ('the same answer', $is_beyond_grids ? 'a grid, as a plain kernel' : ()) if !@failures && !defined $difference;
    my @allowed = allowed_difference($tree, $got);
    return @allowed if @allowed;
    return ('fault: an answer where perl fails', join q{}, $wanted->{warnings}->@*, $wanted->{error} // ()) if @failures;
    return ('fault: a different answer', $difference);
}

sub outcome_on_interp ($source) {
    local @ENV{qw(PERCUDA_ENGINE PERCUDA_ALWAYS_PARALLEL)} = ('interp', 0);
    return outcome_on_engine($source);
}

# The line and the words of an error.
sub error_in ($outcome) { return ($outcome->{error} // 'no error') =~ s/[(] eval [ ] \d+ [)]//grx =~ s/\n.*//rsx }

# The like for a program that would take perl too long. Nothing is excused, and an error must be the same one.
sub judge_by_interp ($tree) {
    my $source = source_of($tree);
    my $wanted = outcome_on_interp($source) or return ('fault: PerCUDA does not load the program', $@);
    my $got    = outcome_on_engine($source);
    my ($ours, $theirs) = map { error_in($_) } $got, $wanted;
    return ('fault: a different error', "$ours, but on interp $theirs") if $ours ne $theirs;

    my ($difference) = difference($got, $wanted);
    return ('fault: a different answer', $difference =~ s/in [ ] perl/on interp/rx) if defined $difference;
    return 'the same answer'                                                        if !$wanted->{error};
    my ($failure) = failure_in($theirs);
    return $failure ? ('failed as interp does', $failure) : ('stopped as interp does', $theirs =~ s/.* error: [ ]//rx);
}

1;
