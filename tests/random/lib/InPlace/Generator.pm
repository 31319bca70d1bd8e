package InPlace::Generator;

# Random programs for in_place.pl. Each has a few subs, and a loop whose rounds meet odd things now and then.

use v5.36;

## no critic (RequireInterpolationOfMetachars): the strings are Perl code

my @LITERALS = (0, 1, 2, 3, 7, -1, -4, 100, 0.5, -1.25, 1e-3, '2.0', 4_000_000_007, 1 << 40);
my @ODDITIES = (
    'undef', q{'12'}, q{'2.5'}, q{'x'}, q{''}, '!!1', '!!0', '9**9**9',
    'bless([3], "InPlace::Number")', 'InPlace::Object->new($round)',
);

# None shows its address when it is used as a number.
my @HOLDERS = ('$strong', 'InPlace::Object->new($round)', map { "bless($_, 'InPlace::Number')" } '[ $row ]', '[ $point, $point ]', '{ a => $strong }');

sub new ($class, $seed) {
    srand $seed;
    return bless { names => 0, subs => [], scalars => [qw($p $q $r $global)], loops => [], depth => 0 }, $class;
}

sub pick   (@choices) { return $choices[ rand @choices ] }
sub one_of (@makers)  { return pick(@makers)->() }

sub fresh ($self, $prefix) { return $prefix . ++$self->{names} }
sub seldom ($self) { return sprintf '$round %% %d == %d', pick(5, 7, 11), rand 5 }

sub subscript ($self) {
    return one_of(sub { int rand 5 }, sub { -1 }, sub { '$round % 4' }, sub { 'abs(' . $self->value . ') % 6' }, sub { '$at' });
}

sub key ($self) { return pick('a', 'b', '$key', '$round % 3', '$at') }

sub place ($self) {
    return pick($self->{scalars}->@*) if rand() < 0.5 || $self->{depth} > 3;
    local $self->{depth} = $self->{depth} + 1;
    return one_of(
        sub { '$list[' . $self->subscript . ']' },
        sub { '$globals[' . $self->subscript . ']' },
        sub { '$rows->[' . pick(0, 1, '$at') . '][' . $self->subscript . ']' },
        sub { '$table{' . $self->key . '}' },
        sub { '$records[' . pick(0, 1, '$at') . ']{' . $self->key . '}' },
    );
}

sub values_of ($self, $count) {
    return join ', ', map { $self->value } 1 .. $count;
}

sub call ($self) {
    return $self->value if !$self->{subs}->@*;
    return pick($self->{subs}->@*) . '->(' . $self->values_of(2) . ')';
}

sub with_topic ($self, $make) {
    local $self->{scalars} = [ $self->{scalars}->@*, '$_' ];
    return $make->();
}

sub mapped ($self) {
    my $body = $self->with_topic(sub { $self->value });
    return "map { 1 * $body } " . pick('0 .. $at', '@list[ 0, 1 ]', '@fixed', '1 .. $round % 3');
}

sub value ($self) {
    return rand() < 0.6 ? $self->place : '(' . pick(@LITERALS) . ')' if $self->{depth} > 2 || rand() < 0.3;
    local $self->{depth} = $self->{depth} + 1;
    my $binary = sub (@operators) { '(' . $self->value . q{ } . pick(@operators) . q{ } . $self->value . ')' };
    return one_of(
        (sub { $binary->(qw(+ - * + - * /)) }) x 5,
        sub { $binary->(qw(% < <= == != > && || //)) },
        sub { '(int(' . $self->value . ') ' . pick('& 255', '>> 2', '^ 5') . ')' },
        sub { pick(qw(abs int defined !), '0 - ') . '(' . $self->place . ')' },
        sub { '(' . $self->value . ' ? ' . $self->value . ' : ' . $self->value . ')' },
        sub { '(' . $self->seldom . ' ? ' . pick(@ODDITIES) . ' : ' . $self->value . ')' },
        (sub { 'scalar(' . $self->call . ')' }) x 3,
        sub { pick(qw(min max)) . '(' . $self->values_of(2) . ')' },
        sub { '(sum(' . $self->mapped . ') // 0)' },
        sub { pick('scalar(@list)', '$#{ $rows->[0] }', '$point->value', 'int(rand 10)', 'exists($table{$key})') },
        (sub { $self->from_new_data }) x 2,
        sub { $self->from_text },
        sub { 'do { ' . $self->block(1) . q{ } . $self->value . ' }' },
    );
}

# An expression for a new array, in which there may be an object.
sub new_array ($self) {
    return one_of(
        sub { '[' . $self->values_of(1 + rand 3) . ']' },
        sub { '[' . pick('@fixed', '@$row', '@queue') . ']' },
        sub { '[ ' . $self->value . ', ' . pick(@HOLDERS) . ' ]' },
        sub { 'do { my @made = ' . pick('@fixed', '(' . $self->values_of(2) . ')') . '; \@made }' },
    );
}

sub from_new_data ($self) {
    return one_of(
        sub { $self->new_array . '->[0]' },
        sub { '+{ a => ' . $self->value . ', $key => ' . $self->value . ' }->{a}' },
        sub { 'InPlace::Point->new(' . $self->value . ')->value' },
        sub { pick('shift(@queue)', 'pop(@queue)', '(1 * $row->[0])', '(1 * $queue[0])') },
        sub { '(sum(map { 1 * $_->[0] } map { [ $_ + ' . $self->value . ' ] } 1 .. 3) // 0)' },
        sub { '(substr("abc$round", $at, 1) eq substr("cba", $round % 2, 1))' },
    );
}

# No text shows an address.
sub text ($self) {
    my $part = sub { pick('$round', '$key', '$text', '$at / 4', '"Ab"', '(0 + ' . $self->value . ')', '(' . $self->seldom . ' ? undef : 1)') };
    return one_of(
        sub { '(' . join(' . ', map { $part->() } 0 .. 1 + rand 2) . ')' },
        sub { pick(qw(lc uc ucfirst ref)) . '(' . $part->() . ')' },
        sub { 'join(' . join(', ', map { $part->() } 0 .. 1 + rand 2) . ')' },
        sub { pick('"$key-$at"', '"$text"', 'chr(65 + $round * 5)', 'ref($point)') },
    );
}

sub from_text ($self) {
    return one_of(
        sub { 'length(' . $self->text . ')' },
        sub { '(' . $self->text . pick(' lt ', ' eq ', ' cmp ') . $self->text . ')' },
        sub { 'index(' . $self->text . ', ' . pick(1, '$key', '$at, $at') . ')' },
        sub { 'do { my $made = ' . $self->text . '; $text ' . pick(qw(= .=)) . ' ' . $self->text . '; $text = substr $text, -9; ord $made }' },
    );
}

sub on_whole_arrays ($self) {
    my $name = $self->fresh('w');
    return one_of(
        sub { '$row = ' . $self->new_array . q{;} },
        sub { "my \$$name = " . $self->new_array . "; \$q = \$$name\->[0];" },
        sub { "my \@$name = " . pick('@list', '@$row', '(' . $self->values_of(2) . ')') . "; \@queue = \@$name;" },
        sub { "my (\@$name, \%$name); push \@$name, " . $self->values_of(2) . "; \$$name\{a} = " . $self->new_array . q{;} },
        sub { 'push @queue, ' . $self->values_of(1 + rand 2) . q{;} },
        sub { pick('@list[ 0, $at ] = @list[ $at, 0 ];', '@table{ "a", $key } = @$row[ 0, 1 ];') },
        sub { 'for (@$row) { $row = ' . $self->new_array . '; $p = $_ }' },
    );
}

sub loop ($self) {
    my ($label, $name) = ($self->fresh('L'), $self->fresh('$i'));
    local $self->{loops} = [ $self->{loops}->@*, $label ];
    my $with = sub ($variable) {
        local $self->{scalars} = [ $self->{scalars}->@*, $variable ];
        return '{ ' . $self->block(3) . ' }';
    };
    return "$label: " . one_of(
        sub { "for my $name (" . pick('0 .. 2', '1 .. $at', '@fixed', '@{ $rows->[2] }', '$p, $q') . ') ' . $with->($name) },
        sub { 'for (' . pick('1 .. 3', '@fixed', 'reverse @fixed') . ') ' . $with->('$_') },
        sub { 'for $global (1 .. 2) ' . $with->('$p') },
        sub { "for (my $name = 0; $name < 3; $name++) " . $with->('$q') },
        sub { $with->('$r') },
    );
}

sub jump ($self) {
    my @jumps = map { ("next $_", "last $_", 'next', 'last') } $self->{loops}->@*;
    push @jumps, 'return ' . $self->value, 'return' if $self->{in_sub};
    return pick(@jumps, 'die "thrown\n"') . ' if ' . pick($self->seldom, $self->value) . q{;};
}

sub surprise ($self) {
    my $place = $self->place;
    return pick(
        "note($place)", 'InPlace::World::callers()', 'note(wantarray)', "push \@kept, \\$place",
        'push @kept, sub { ' . pick($self->{scalars}->@*) . ' }',
        'local $global = 5', 'local $list[1] = 2',
        'tie $list[2], "InPlace::Tied", 4', 'untie $list[2]', 'note($#queue)', 'push @retired, \delete $table{a}', 'push @retired, $rows->[1]; undef $rows->[1]',
        '$strong = InPlace::Object->new(-$round); weaken($r = $strong)', '$strong = 0',
    ) =~ s/\A (.*) \z/do { $1 } if ${\ $self->seldom };/rsx;
}

sub declaration ($self) {
    my @names = map { $self->fresh('$v') } 0 .. rand 2;
    my $text  = @names == 1 ? "my @names = " . $self->value : 'my (' . join(', ', @names) . ') = (' . $self->call . ', ' . $self->value . ')';
    push $self->{scalars}->@*, @names;
    return "$text;";
}

sub statement ($self) {
    my @simple = (
        (sub { $self->place . q{ } . pick(qw(= = += -= *= ||= //=)) . q{ } . $self->value . q{;} }) x 4,
        sub { $self->place . pick('++;', '--;') },
        (sub { $self->declaration }) x 2,
        sub { '(' . $self->place . ', ' . $self->place . ') = (' . $self->values_of(1 + rand 3) . ');' },
        sub { 'push @pushed, ' . $self->value . q{;} },
        sub { '$point->move(' . $self->value . ');' },
        sub { $self->jump },
        (sub { $self->on_whole_arrays }) x 3,
        (sub { $self->surprise }) x 2,
    );
    return one_of(@simple) if $self->{depth} > 1 || rand() < 0.6;
    local $self->{depth} = $self->{depth} + 1;
    return one_of(
        (sub { $self->loop }) x 3,
        sub { 'if (' . $self->value . ') { ' . $self->block(2) . ' } else { ' . $self->block(2) . ' }' },
        sub { 'push @pushed, grep { $_ } ' . $self->mapped . q{;} },
    );
}

sub block ($self, $most) {
    local $self->{scalars} = [ $self->{scalars}->@* ];

    # Perl cannot jump out of the middle of an expression without harm.
    local $self->@{qw(loops in_sub)} = ([], 0) if $most == 1;    ## no critic (ProhibitConditionalDeclarations)
    return join "\n", map { $self->statement } 0 .. rand $most;
}

sub subroutine ($self) {
    my ($name, @parameters) = map { $self->fresh($_) } qw($f $a $a);
    my $list = join ', ', @parameters;
    local $self->{scalars} = [ $self->{scalars}->@*, @parameters ];
    local $self->{in_sub}  = 1;
    my $head = pick("($list) {", "{ my ($list) = \@_;", '{ ' . join(q{ }, map { "my $_ = shift;" } @parameters),
        "{ my $parameters[0] = \$_[0]; my $parameters[1] = \$_[1];");
    my $text = "my $name = sub $head\n" . $self->block(4) . "\n" . pick('return ', q{}) . $self->values_of(1 + rand 1.3) . ' };';
    push $self->{subs}->@*, $name;
    return $text;
}

sub program ($self) {
    my $subs = join "\n", map { $self->subroutine } 1 .. 3;
    my $body = $self->block(8);
    return <<~"PERL";
        our (\$global, \@globals);
        local (\$global, \@globals) = (1, 2, 3);
        my (\$p, \$q, \$r, \$at, \$key, \$round, \$strong, \@kept, \@retired, \@pushed) = (1, 2.5, 3, 0, 'a');
        my \@list    = (1, 2, 3, 4.5);
        my \@fixed   = (5, 6);
        my \$rows    = [ [ 1, 2 ], [ 0.5, 4 ], [ 7, 8 ] ];
        my \$row     = [ 9, 1.5 ];
        my \$text    = 'x';
        my \@queue   = (2, 4);
        my \%table   = (a => 1, b => 2);
        my \@records = ({ a => 1, b => 0.25 }, { a => 3 });
        my \$point   = InPlace::Point->new(2);
        $subs
        for my \$count (1 .. 40) {
            (\$round, \$at, \$key) = (\$count, \$count % 3, \$count % 2 ? 'a' : 'b');
            eval { $body; 1 } or note(\$@);
            note(\$p, \$q, \$r, \$global, \\\@pushed, \\\@queue, \$text);
            \@pushed = ();
            \$text   = substr \$text, 0, 3;
            \@queue  = (\$count, 0.5) if \$count % 4 == 0;
            \$_ = ref(\$_) || !defined(\$_) || length(\$_) > 9 ? \$count : \$_ for \$p, \$q, \$global, \@fixed;
        }
        note(\\\@list, \\\@globals, \$rows, \\\%table, \\\@records, map { ref eq 'CODE' ? \$_->() : \$\$_ } \@kept);
        InPlace::World::finish();
        PERL
}

1;
