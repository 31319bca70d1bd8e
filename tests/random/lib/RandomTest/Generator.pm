package RandomTest::Generator;

# Grows a program from the grammar in rules/, which docs/contributing/testing.md describes. The result is a tree: each node is
# the name of its symbol, then text and nodes in order.
use v5.36;
no warnings 'recursion';

use List::Util qw(all);

my $HOLE   = qr{ < ( [=?+^-]? \w [^<>]* | / ) > }x;
my $LETTER = qr/[A-S]/x;

sub new ($class, @paths) {
    my $self = bless { symbols => {} }, $class;
    $self->read_rules($_) for @paths;
    return $self;
}

# A section with `T` in its name stands for one with `int` and one with `num`.
sub read_rules ($self, $path) {
    open my $file, '<', $path or die "$path: $!\n";
    my $text = join q{}, grep { !/\A \s* (?: [#] | \z )/x } <$file>;
    close $file;
    for my $section (split /^ (?=\S)/mx, $text =~ s/\n [ ]{6,}/ /grx) {
        my $is_generic = $section =~ /\A \S* T/x;
        my ($heading, @lines) = split /\n/x, $section;
        for my $type (qw(int num)) {
            my @own = grep { $type eq 'int' || $is_generic || /< [^<>]* \b T [_>]/x } @lines;
            $self->add_rules(map { s/\b T (?=[_>:])/$type/grx } $heading, @own) if @own;
        }
    }
    return;
}

sub add_rules ($self, $heading, @lines) {
    my ($name, $depth, $simplest) = $heading =~ /\A (\w+) : (?: [ ] depth [ ] (\d+) ,? )? (?: [ ] simplest [ ]? (.*) )? \z/x
      or die "not a heading: $heading\n";
    my $symbol = $self->{symbols}{$name} //= { depth => $depth, simplest => $simplest };
    for my $line (@lines) {
        my ($weight, $template) = $line =~ /\A [ ]+ (\d+) (?: [ ] (.*) )? \z/x or die "not a rule: $line\n";
        my @parts = split $HOLE, $template // q{};
        my @holes = @parts[ grep { $_ % 2 } keys @parts ];
        my %own   = map  { /\A [+] (\w+)/x ? ($1 => 1) : () } @holes;
        my @needs = grep { !$own{$_} } map { /\A (?: [=?] | $LETTER : ) ([a-z]\w*) \z/x } @holes;
        my @steps = map  { $_ % 2 ? step_for($parts[$_]) : $parts[$_] } grep { length $parts[$_] } keys @parts;
        push $symbol->{rules}->@*, ({ steps => \@steps, needs => \@needs }) x $weight;
    }
    return;
}

sub pick (@choices) { return $choices[ rand @choices ] }

# Text, or a number from a range, or one of a class of names in scope.
sub chooser_for ($source) {
    my ($low, $high) = $source =~ /\A (\d+) [.][.] (\d+) \z/x;
    return sub ($rule) { $low + int rand $high - $low + 1 } if defined $low;
    return sub ($rule) { pick($rule->{scope}{$source}->@*) };
}

sub declare ($scope, $class, $name) {
    my %scope = %$scope;
    if ($name eq '$_') {
        for my $hidden (grep { /_value\z/x } keys %scope) {
            my @others = grep { $_ ne $name } $scope{$hidden}->@*;
            @others ? $scope{$hidden} = \@others : delete $scope{$hidden};
        }
    }
    $scope{$class} = [ ($scope{$class} // [])->@*, $name ];
    return \%scope;
}

sub named ($self, $rule, $letter) { return $rule->{names}{$letter} //= 'n' . ++$self->{names} }

sub declaring_step ($reach, $class, $spelling) {
    return sub ($self, $rule) {
        my $name = $spelling =~ s/\b ($LETTER) \b/$self->named($rule, $1)/gerx;
        $rule->{scope} = declare($rule->{scope}, $class, $name);
        push $rule->{exports}->@*, [ $class, $name ] if $reach eq q{^};
        return;
    };
}

# What a hole does when its rule is used. It returns the parts that take its place.
sub step_for ($hole) {
    return sub { () }                                       if $hole =~ /\A [?]/x;
    return sub ($self, $rule) { $self->named($rule, $hole) } if $hole =~ /\A $LETTER \z/x;
    return sub ($self, $rule) { $rule->{scope} = $rule->{outer}; return } if $hole eq q{/};
    if (my ($reach, $class, $spelling) = $hole =~ /\A ([+^]) (\w+) [ ]? (.*) \z/x) {
        return declaring_step($reach, $class, $spelling);
    }
    if (my ($hidden) = $hole =~ /\A - (\w+) \z/x) {
        return sub ($self, $rule) { delete(($rule->{scope} = { $rule->{scope}->%* })->{$hidden}); return };
    }
    if (my ($letter, $source) = $hole =~ /\A (?: ($LETTER) : | = | (?=\d+ [.]) ) (.+) \z/x) {
        my $choose = chooser_for($source);
        return sub ($self, $rule) { $choose->($rule) } if !$letter;
        return sub ($self, $rule) { $rule->{names}{$letter} = $choose->($rule); return };
    }
    if (my ($letter, $name) = $hole =~ /\A ($LETTER) [*] (\w+) \z/x) {
        return sub ($self, $rule) { map { ($self->expand($name, $rule), ', ') } 1 .. $rule->{names}{$letter} };
    }
    return sub ($self, $rule) { $self->expand($hole, $rule) };
}

# Once a symbol is nested in itself to its depth, it takes its first rule that the scope allows.
sub rule_for ($self, $name, $scope) {
    my $symbol  = $self->{symbols}{$name} // die "no rule for <$name>\n";
    my $rules   = $symbol->{rules};
    my $is_deep = defined $symbol->{depth} && $self->{nesting}{$name} > $symbol->{depth};
    for my $try (0 .. 1000) {
        my $rule = $rules->[ $is_deep ? $try : rand @$rules ];
        return $rule if all { $scope->{$_} } $rule->{needs}->@*;
    }
    die "no rule for <$name> suits the scope\n";
}

sub expand ($self, $name, $parent) {
    local $self->{nesting}{$name} = ($self->{nesting}{$name} // 0) + 1;
    my $rule = { scope => $parent->{scope}, outer => $parent->{scope} };
    my @node = ($name, map { ref ? $_->($self, $rule) : $_ } $self->rule_for($name, $rule->{scope})->{steps}->@*);
    $parent->{scope} = declare($parent->{scope}, @$_) for ($rule->{exports} // [])->@*;
    return \@node;
}

sub program ($self, $seed) {
    srand $seed * 2_654_435_761 % 2**32;    # Neighbouring seeds would start with like numbers.
    $self->{names} = 0;
    return $self->expand('program', { scope => {} });
}

# The text that any node of this symbol may shrink to, if there is one.
sub simplest ($self, $name) { return $self->{symbols}{$name}{simplest} }

1;
