package PerCUDA::Names;

# Tells the compiler what the names around one kernel mean, and notes the variables and subs that it hands out.

use v5.36;

use PerCUDA::Attribute ();
use PerCUDA::Source    ();
use PerCUDA::Support   qw(glob_named refuse);
use PerCUDA::Values    qw(address is_literal literal);

# The compiler has its own versions of these modules' functions. Math::Trig passes some of Math::Complex's on.
my %LIBRARY =
  ((map { $_ => $_ } qw(Carp List::Util Math::Trig PerCUDA::Block POSIX)), 'Math::Complex' => 'Math::Trig');

# PDL exports functions under these names too. Of numbers, they mean what they do in these modules.
my %IN_PLACE_OF_PDL = (
    (map { $_ => 'List::Util' } qw(max min sum)),
    map { $_ => 'POSIX' }
      qw(floor ceil rint pow log10 tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc)
);

# What `print` puts between and after its values, and $@. Each comes with its glob, which need not exist before.
my %IS_PUNCTUATION = map { ("\$$_" => glob_named("main::$_")) } q{,}, q{\\}, q{"}, q{@};

# A kernel that was given as text has no $code. Its $form is 'grid' or 'plain'.
sub new ($class, $code, $package, $form) {
    require B;
    return bless {
        form      => $form,
        scopes    => [ { code => $code, package => $package } ],
        variables => [],    # A name, and a reference to the lexical or to the glob.
        helpers   => [],    # References to globs.
        numbers   => { $code ? (address($code) => 0) : () },
        log       => [],
    }, $class;
}

sub variables ($self) { return $self->{variables} }
sub helpers   ($self) { return $self->{helpers} }
sub questions ($self) { return $self->{log} }

# The answer is a hash: a sub with its `scope`; one of `variable`, `axis` and `function`; or empty.
sub look_up ($self, $number, $name) {
    my $scope  = $self->{scopes}[$number];
    my $answer =
        $name =~ /\A & /x     ? $self->find_sub($scope, $name)
      : $name =~ /\A \w+ [ ]/x ? $self->find_state($scope, split /[ ]/x, $name)
      :                         $self->find_variable($scope, $name);
    push $self->{log}->@*, [ $number, $name, summary($answer) ];
    return $answer;
}

# Asks again what was asked for another closure of the sub. If the answers agree, its kernel serves this one.
sub agrees_with ($self, $questions) {
    for my $question (@$questions) {
        my ($number, $name, $expected) = @$question;
        return 0 if summary($self->look_up($number, $name)) ne $expected;
    }
    return 1;
}

sub summary ($answer) { return join "\0", $answer->%{ sort keys %$answer } }

# A reference to the outer lexical of this name, or else the full name of the package's variable or sub.
sub resolve ($scope, $name) {
    return $scope->{constant} if $scope->{constant};
    my $bare = substr $name, 1;
    return "main::$bare"                if $IS_PUNCTUATION{$name};
    return $bare =~ s/\A (?=::)/main/rx if $bare =~ /::/x;
    return "$scope->{package}::$bare"   if !$scope->{code};

    my $pads    = B::svref_2object($scope->{code})->PADLIST;
    my @names   = $pads->NAMES->ARRAY;
    my ($index) = grep { ($names[$_]->PV // q{}) eq $name && $names[$_]->FLAGS & B::SVf_FAKE() } keys @names;
    return "$scope->{package}::$bare" if !defined $index;

    my $stash = $names[$index]->OURSTASH;
    return $$stash ? $stash->NAME . "::$bare" : $pads->ARRAYelt(1)->ARRAYelt($index)->object_2svref;
}

sub existing_glob ($full_name) {
    my ($stash, $bare) = $full_name =~ /\A (.* ::) (.+) \z/sx;
    return exists *{ glob_named($stash) }{HASH}{$bare} ? glob_named($full_name) : undef;
}

# Whether the package's $x, $y and $z are the grid's. In a kernel that was given as text they always are.
sub has_subscripts ($package, $scope) {
    return !$scope->{code} || $package eq 'PerCUDA' || PerCUDA::Attribute::is_installed($package);
}

sub find_variable ($self, $scope, $name) {
    return {} if $name !~ /\A [\$@%] (?! _ \z ) [[:alpha:]_:]/x && !$IS_PUNCTUATION{$name};
    my $sigil = substr $name, 0, 1;

    my $home = resolve($scope, $name);
    if (!ref $home) {
        my ($package, $letter) = $home =~ /\A (.*) :: ([xyz]) \z/x;
        return { axis => index 'xyz', $letter }
          if $self->{form} eq 'grid' && $sigil eq q{$} && $letter && has_subscripts($package, $scope);
        $home = existing_glob($home) // return {};
        return {} if $sigil eq q{@} && !*{$home}{ARRAY} || $sigil eq q{%} && !*{$home}{HASH};
    }
    return $self->numbered($name, $home);
}

sub numbered ($self, $name, $home) {
    my $number = $self->{numbers}{ substr($name, 0, 1) . address($home) } //=
      push($self->{variables}->@*, [ $name, $home ]) - 1;
    return { variable => $number };
}

# Perl keeps the flag for an initialiser in the pad too, as the next state variable, whose name is a bare `$`.
sub find_state ($self, $scope, $role, $name) {
    return {} if !$scope->{code};
    my $pads   = B::svref_2object($scope->{code})->PADLIST;
    my @names  = $pads->NAMES->ARRAY;
    my @states = grep { $names[$_]->PV && $names[$_]->FLAGS & B::PADNAMEt_STATE() } keys @names;
    my @places = grep { $names[ $states[$_] ]->PV eq $name && !($names[ $states[$_] ]->FLAGS & B::SVf_FAKE()) } keys @states;
    return {} if @places != 1;

    my $index = $states[ $places[0] + ($role eq 'once' ? 1 : 0) ] // return {};
    return {} if $role eq 'once' && $names[$index]->PV ne q{$};
    return $self->numbered($names[$index]->PV, $pads->ARRAYelt(1)->ARRAYelt($index)->object_2svref);
}

sub find_sub ($self, $scope, $name) {
    my $code = resolve($scope, $name);
    if (!ref $code) {
        my $glob = existing_glob($code) // return {};
        $code = *{$glob}{CODE} // return {};
        push $self->{helpers}->@*, $glob if !$self->{guarded}{ address($glob) }++;
    }

    my $cv = B::svref_2object($code);
    return $self->constant($code, substr $name, 1) if $cv->CvFLAGS & B::CVf_CONST();

    my $origin = $cv->GV->isa('B::GV') ? $cv->GV->STASH->NAME : q{};
    $origin = $IN_PLACE_OF_PDL{ $cv->GV->NAME } // $origin if $origin eq 'PDL';
    return { function => ($LIBRARY{$origin} // $origin) . q{::} . $cv->GV->NAME }
      if $LIBRARY{$origin} || $cv->XSUB;

    # This comes last because POSIX defines some of its functions only when they are first called.
    return {} if !defined &$code;
    return $self->with_scope(PerCUDA::Source::of_code($code), code => $code);
}

# What a constant refers to can still change, so that is read at each call, as a variable is.
sub constant ($self, $code, $name) {
    my @values       = $code->();
    my $is_reference = @values == 1 && ref $values[0];
    refuse("not supported: the constant $name, which holds more than numbers, strings, arrays and hashes")
      if @values > 1 && grep { !is_literal($_) } @values;
    my $list = $is_reference ? '$' . $name =~ s/.*:://rx : join ', ', map { literal($_) } @values;
    my $sub  = { file => "(constant $name)", line => 1, text => "sub () { ($list) }" };
    return $self->with_scope($sub, code => $code, constant => \$values[0]);
}

sub with_scope ($self, $sub, %scope) {
    $sub->{scope} = $self->{numbers}{ address($scope{code}) } //=
      push($self->{scopes}->@*, { %scope, package => $sub->{package} }) - 1;
    return $sub;
}

1;
