# What is not compiled is run by perl. This is the one test that lets it.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(dies_like engine error_of run_perl run_program);

use Scalar::Util qw(dualvar);

use PerCUDA;

delete local $ENV{PERCUDA_FALLBACK};

sub engine_of ($code) { return PerCUDA::runner($code)->engine }

## no critic (RequireArgUnpacking)
sub shout :Kernel { $_[0] =~ s/$/!/x; return wantarray ? (uc $_[0], (caller 0)[3]) : 'scalar' }
## use critic
my $word = 'hey';
is_deeply [ shout($word), scalar shout($word), $word, engine_of(\&shout) ],
  [ 'HEY!', 'main::shout', 'scalar', 'hey!!', 'perl' ],
  'a sub that is refused keeps its context, its aliases and its frame';
is_deeply [ PerCUDA::runner(\&shout)->run($word), $word ], [ 'HEY!!!', 'main::shout', 'hey!!!' ],
  'through its runner too';
like PerCUDA::runner(\&shout)->explain, qr/\A perl[ ]runs .* not[ ]supported/sx, '`explain` says why';
dies_like { PerCUDA::runner(\&shout)->compile } 'not supported', 'and `compile` dies of it';

my @log;

# Perl warns of the undef that each of these meets.
sub quietly :prototype(&) ($code) {
    local $SIG{__WARN__} = sub { };
    return $code->();
}

sub successor :Kernel ($n) {
    push @log, 'called';
    return $n + 1;
}
is_deeply [ (quietly { successor(undef) }), engine_of(\&successor), @log ], [ 1, 'perl', 'called' ],
  'a warning, with no effect done twice';
is_deeply [ successor(5), engine_of(\&successor) ],
  [ 6, engine() eq 'auto' ? engine_of(\&successor) : engine() ], 'the next call is compiled';
is scalar(grep { 1 == quietly { successor(undef) } } 1 .. 100), 100, 'a kernel that keeps failing';

sub recursive :Kernel ($n, $last) { return $n == 0 ? $last + 1 : 1 + recursive($n - 1, $last) }
is + (quietly { recursive(40, undef) }), 41, 'a warning deep in a recursion';
isnt recursive(10, 0) && engine_of(\&recursive), 'perl', 'counts as one failure';
is(PerCUDA->new(argument => [ size => 'i' ], source => '"a" x $size')->run(2), 'aa', 'a parameter named `size`');

sub total :Kernel ($v) { my $sum = 0; $sum += $_ for @$v; return $sum }
{
    my @warnings;
    local $SIG{__WARN__} = sub ($warning) { push @warnings, $warning };
    local $SIG{__DIE__}  = sub ($error) { push @warnings, "hook: $error" };
    local $@             = 'kept';
    is total([ 1, undef, '2kb' ]),                           3,    'undef, and a string that is no number';
    is PerCUDA->new(source => 'return "a" x shift')->run(2), 'aa', 'a text that is refused';
    is_deeply [ map { /(uninitialized|isn't[ ]numeric|hook)/x } @warnings ], [ 'uninitialized', q{isn't numeric} ],
      q{only perl's own warnings are given};
    is $@, 'kept', 'and $@ is left alone';
}
is total(bless [ 1, 2 ], 'Pair'), 3, 'an object as an argument';

sub noisy :Kernel ($n) { my $drawn = rand; return ($drawn, $n * $n) }
srand 3;
my @expected = (rand, 2**80, rand);
srand 3;
is_deeply [ noisy(1 << 40), rand ], \@expected, 'random numbers are not drawn twice';

sub add_square :Kernel ($v, $n) { $v->[0] += 1; return $n * $n }
sub square_then_add :Kernel ($v, $n) { my $square = $n * $n; $v->[0] += 1; return $square }

sub powers :Kernel ($out) {
    my $power = 1;
    $out->[$_] = $power *= 1_000_000 for 0 .. $#$out;
    return;
}
my $typed = PerCUDA::zeros([4]);
dies_like { add_square($typed, undef) } 'uninitialized', 'after a typed array has changed, it is too late';
is_deeply [ (quietly { square_then_add($typed, undef) }), $typed->[0] ], [ 0, 2 ], 'but not before';
powers($typed);
is_deeply $typed->to_perl, [ 1e6, 1e12, 1e18, 1e24 ], 'or if it is only written';
dies_like { powers(PerCUDA::zeros([4], type => 'q')) } 'does not fit', 'where perl keeps the store rule';

sub first_of :Kernel { my $first = shift; return $first }
sub rest_of { &first_of; return @_ }    ## no critic (ProhibitAmpersandSigils, RequireArgUnpacking)
is_deeply [ rest_of(1, 2, 3) ], [ 2, 3 ], q{a call with `&` shifts the caller's @_};

sub scale :Kernel { my $v = shift; $_ /= $_[0] for @$v; return }    ## no critic (RequireArgUnpacking)
my @scaled = (2, 4, 8);
scale(\@scaled, $scaled[0]);
is "@scaled", '1 4 8', 'an argument that is an element sees a store to it';

sub bump :Kernel ($h) { return ++$h->{count} }
my %fields = (count => 1, state => dualvar(5, 'five'), status => '0 but true', name => "caf\xe9");
utf8::upgrade($fields{name});
bump(\%fields);
is_deeply [ @fields{qw(count state status)}, utf8::is_utf8($fields{name}), engine_of(\&bump) ne 'perl' ],
  [ 2, 'five', '0 but true', 1, 1 ], 'fields that compiled code does not write stay as they were';

my $tainting = 'use PerCUDA; use Scalar::Util "tainted"; sub k :Kernel { $_[0] + 1 } print tainted(k(substr($^X, 0, 0) . 2))';
is run_perl(q{}, '-T', (map { "-I$_" } @INC), '-e', $tainting), 1, 'what comes of tainted data is tainted';

sub strict_square :Kernel(fallback => 0) ($n)    { return $n * $n }
sub timed :Kernel(timeout => 5)          ($text) { return time && hex $text }
sub misspelt :Kernel(paralel => 0)       ($text) { return hex $text }
sub cells :Kernel(size => [1])           ($out)  { $out->[$x] = length uc $x }
dies_like { strict_square(undef) } 'uninitialized', 'fallback => 0';
dies_like { PerCUDA->new(source => '-e shift', fallback => 0) } 'not supported', 'for a text too';
dies_like { timed('a') } 'not supported',     'a timeout, which perl could not keep, implies it';
dies_like { misspelt('a') } 'unknown option', 'a wrong option is still an error';
dies_like { PerCUDA->new(source => 'return $typo') } '$typo', 'so is an unknown name in a text';
dies_like { PerCUDA->new(source => 'return (1;') } 'error: ', 'and a text that is not Perl';
dies_like { cells([]) } 'not supported', 'a grid kernel does not fall back';
{
    local $ENV{PERCUDA_FALLBACK} = 1;
    is strict_square(1 << 40), 2**80, 'PERCUDA_FALLBACK=1 wins over the option';
    local $ENV{PERCUDA_FALLBACK} = 0;
    dies_like { shout($word) } 'not supported', 'and so does 0';
    local $ENV{PERCUDA_FALLBACK} = 'no';
    dies_like { shout($word) } 'PERCUDA_FALLBACK must be 0 or 1', 'it has no other value';
}

sub switched_off :Kernel(engine => 'perl', fallback => 0) ($n) { return uc(1 / $n) }
{
    delete local $ENV{PERCUDA_ENGINE};
    is switched_off(2), '0.5', q{engine => 'perl' refuses nothing};
    like error_of { switched_off(0) }, qr/\A Illegal[ ]division[ ]by[ ]zero[ ]at[ ]/x, q{and has perl's own errors};
    local @ENV{qw(PERCUDA_ENGINE PERCUDA_FALLBACK)} = ('perl', 0);
    is timed('a'), 10, 'PERCUDA_ENGINE=perl is the same';
}

# Each of the three subs has been in perl for over a second once the second call of `slow` ends.
my ($before, $warning, @after) = split /\n/x, run_program(<<~'PERL');
    use v5.36;
    use PerCUDA;
    use Time::HiRes 'sleep';
    sub silent :Kernel ($time) { no warnings 'PerCUDA'; sleep $time }
    sub silenced :Kernel ($time) { silent($time) }
    sub slow :Kernel ($time) { { no warnings 'PerCUDA'; silenced($time) } return (uc 'done', 1) }
    say STDERR slow($_) for 0.1, 0.95, 0;
    PERL
my $reason = qr/[(] not[ ]supported: .* program[.]pl:4:/x;
like $warning, qr/\A perl[ ]has[ ]run[ ]slow[ ] .* $reason .* line[ ]7/x,
  'a sub that spends long in perl warns, and says why';
is_deeply [ $before, @after ], [ ('DONE1') x 3 ],
  'only once, and not under `no warnings` in the sub or at its call';

sub in_order :Kernel (@words)  { use locale; return $words[0] lt $words[1] ? 1 : 0 }
sub same_word :Kernel ($p, $q) { use locale; return $p eq $q               ? 1 : 0 }
{
    use locale;
    sub sorted :Kernel (@words) { my @sorted = sort @words; return @sorted }
    sub show :Kernel ($n)       { print $n;                 return }
}
is_deeply [ in_order('a', 'b'), engine_of(\&in_order) ], [ 1, 'perl' ], 'under `use locale`, perl orders strings';
{
    local $ENV{PERCUDA_FALLBACK} = 0;
    dies_like { sorted('b', 'a') } 'ordering strings under `use locale`', 'and sorts them';
    dies_like { show(0.5) } 'printing under `use locale`', 'and prints numbers';
    is same_word('a', 'a'), 1, 'but the rest is compiled';
}

done_testing;
