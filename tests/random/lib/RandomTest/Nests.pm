package RandomTest::Nests;

# Makes programs of affine loop nests, as RandomTest::Generator makes others: it grows an outline or takes one from a
# textbook, mutates it, chooses sizes and kinds of arrays, and spells it.
use v5.36;

use List::Util qw(max uniq);
use Storable   qw(dclone);

use RandomTest::Nest::Arguments ();
use RandomTest::Nest::Growth    qw(grown_outline);
use RandomTest::Nest::Mutations qw(mutate);
use RandomTest::Nest::Outline   qw(%ARRAYS chance outlines_in pick places_in text_in);
use RandomTest::Nest::Spelling  qw(scalars_in spelt);

# Blocks and tiles have sides of 32, 64 and 128.
my @SIZES       = (0, 1, 2, (3, 7, 17, 31, 32, 33, 35, 47, 63, 64, 65, 66, 67, 70, 97, 127, 128, 129, 131, 140) x 2, 200, 259);
my $MOST_WORK   = 1_000_000;
my $MOST_CELLS  = 70_000;
my @PARAMETERS  = qw(n m w steps alpha);
my %SIMPLEST_OF = (statement => q{}, size => 5);

sub new ($class, $textbook) { return bless { outlines => [ outlines_in($textbook) ] }, $class }

sub simplest ($self, $name) { return $SIMPLEST_OF{$name} }

# Roughly how many statements a body runs.
sub work_in ($body, $size) {
    my $work = 0;
    for my $step (@$body) {
        my $bounds = $step->{counter} ? "$step->{low} $step->{high}" : undef;
        my $trips =
            !defined $bounds                ? 1
          : $bounds =~ /steps/x             ? $size->{steps}
          : $bounds =~ /\b w \b/x           ? 2 * $size->{w} + 1
          : $step->{high} =~ /\A (?:min.)? 2/x ? 3
          : $bounds =~ /\b [ijkl] \b/x      ? $size->{n} / 2
          :                                   $size->{ $bounds =~ /\b m \b/x ? 'm' : 'n' };
        $work += $step->{body} ? $trips * work_in($step->{body}, $size) : 1;
    }
    return $work;
}

sub sizes_for ($outline, $rank) {
    my %size;
    while (!%size || work_in($outline, \%size) > $MOST_WORK || $size{n}**$rank > $MOST_CELLS) {
        @size{qw(n m w steps)} = (pick(@SIZES), pick(@SIZES), pick(0, 1, 2, 5, 33, 70), pick(0, 1, 2, 3, 3, 5, 9, 18, 37));
        $size{m} = $size{n} if $size{m} > $size{n};
    }
    return \%size;
}

# How an array is held. Without a type it is a Perl array.
sub kind_for ($array, $habit) {
    my ($rank, $is_whole, $is_table) = $ARRAYS{$array}->@{qw(rank is_whole is_table)};
    return { grows => 1, is_own => chance(0.6) } if $is_table && chance(0.4);
    return {
        type    => chance($habit->{typed}) ? pick($is_whole ? qw(i i i q q s) : (('d') x 9, 'f')) : undef,
        is_flat => $rank > 1 && chance($habit->{flat}),
        spare   => [ map { pick(0, 0, 1, 2, 7) } 1 .. $rank ],
        range   => $is_whole ? pick('0..3', '0..3', '1..99', '-1..99') : $habit->{range},
        gaps    => pick(0, 0, 0, 0, 1, 3),
    };
}

# Text for a string in which $n is interpolated.
sub word_for ($array, $kind) {
    return "$array=$kind->{same_as}" if $kind->{same_as};
    return "$array=[]"               if $kind->{grows};
    my @extents = map { $_ ? "\$n + $_" : '$n' } $kind->{spare}->@*;
    @extents = join ' * ', map { "($_)" } @extents if $kind->{is_flat};
    my $shape = join 'x', map { "\@{[ $_ ]}" } @extents;
    return join(q{:}, $array, $kind->{type} // ()) . "=random:$shape:$kind->{range}:$kind->{gaps}";
}

# Now and then one array is passed twice, or two rows of a Perl array are one. Gives the statement that does the latter.
sub share ($kinds) {
    my @given = grep { !$kinds->{$_}{grows} } sort keys %$kinds;
    my $first = pick(@given) // return;
    my $twin  = pick(grep { $_ gt $first && $ARRAYS{$_}{rank} == $ARRAYS{$first}{rank} } @given);
    $kinds->{$twin} = { $kinds->{$first}->%*, same_as => $first } if $twin && chance(0.15);
    return if $kinds->{$first}{type} || $kinds->{$first}{is_flat} || $ARRAYS{$first}{rank} < 2 || chance(0.85);
    return [ 'statement', "\$$first\->[\$n - 1] = \$$first\->[1] if \$n > 1;" ];
}

sub style_for (@arrays) {
    my $habit = { typed => pick(1, 1, 1, 0.5, 0), flat => pick(0, 0, 0, 0, 0.5, 1), range => pick('0.0..1.0', '-1.0..1.0') };
    my %kinds = map { $_ => kind_for($_, $habit) } @arrays;
    return { arrays => \%kinds, rows => {}, c_style => pick(0, 0, 0.5, 1), row_variables => pick(0, 0, 0, 0.7) };
}

sub last_index_among ($kinds) {
    my $exact = pick(grep { !$kinds->{$_}{grows} && !$kinds->{$_}{is_flat} && !$kinds->{$_}{spare}[0] } sort keys %$kinds);
    return $exact && chance(0.3) ? "\$#\$$exact" : undef;
}

# Declares the scratch array in the outermost loop that has all its uses, if one has. Says whether it did.
sub declare_scratch_within ($outline) {
    my ($loop, @others) = grep { text_in([$_]) =~ /\b r \[/x } @$outline;
    return !@others && $loop->{counter} && unshift $loop->{body}->@*, { text => 'my @r' };
}

sub outline ($self) {
    my $is_grown = chance(0.35);
    my $outline  = $is_grown ? grown_outline() : dclone(pick($self->{outlines}->@*));
    mutate($outline) for 1 .. ($is_grown ? pick(0, 0, 1) : pick(0, 1, 1, 1, 2, 2, 3));
    return $outline;
}

sub listed (@names) {
    return join ', ', map { "\$$_" } @names;
}

sub program ($self, $seed) {
    srand $seed * 2_654_435_761 % 2**32;    # Neighbouring seeds would start with like numbers.
    my $outline = $self->outline;
    my @arrays  = sort { $a cmp $b } uniq text_in($outline) =~ /\b (\w) \[/gx;
    my $size    = sizes_for($outline, max 1, map { $ARRAYS{$_}{rank} } @arrays);
    my $style   = style_for(@arrays);
    my $kinds   = $style->{arrays};
    my @sharing = share($kinds);
    $style->{last_index} = last_index_among($kinds);

    my %is_named = map  { $_ => 1 } @PARAMETERS, map { $_->{step}{counter} // () } places_in($outline);
    my @scalars  = grep { !$is_named{$_} } scalars_in($outline);
    my @own      = grep { $kinds->{$_}{is_own} } @arrays;
    my @given    = grep { !$kinds->{$_}{is_own} } @arrays;
    @own = grep { $_ ne 'r' || chance(0.4) || !declare_scratch_within($outline) } @own;
    my @results  = ((map { "\$$_" } @scalars), map { "\\\@$_" } grep { $_ ne 'r' } @own);
    my @words    = ('n=$n', 'm=$m', "w=$size->{w}", "steps=$size->{steps}", 'alpha=0.03', map { word_for($_, $kinds->{$_}) } @given);
    return [
        'program',
        "use v5.36;\nuse List::Util qw(max min);\nuse PerCUDA;\n",
        'sub kernel :Kernel (' . listed(@PARAMETERS, @given) . ") {\n",
        (map { "my \$$_ = 0;\n" } @scalars), (map { "my \@$_;\n" } @own),
        @sharing, spelt($style, $outline),
        'return (' . join(', ', @results) . ");\n}\n",
        "sub arguments {\nmy (\$n, \$m) = (", [ 'size', $size->{n} ], ', ', [ 'size', $size->{m} ], ");\n",
        qq{return RandomTest::Nest::Arguments::made(split ' ', "@words");\n\}\n},
    ];
}

1;
