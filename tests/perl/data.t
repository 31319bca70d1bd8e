# The data of plain kernels: what goes in, what comes back, and what is refused.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(dies_like);

use PerCUDA;

use Hash::Util   qw(lock_keys);
use Scalar::Util qw(weaken);
use Tie::Hash    ();

sub same :Kernel ($value)   { return $value }
sub rebuilt :Kernel ($list) { return [@$list] }

my @kept = (
    [ 'integers',               [ -9_223_372_036_854_775_808, 9_223_372_036_854_775_807 ] ],
    [ 'signed and unsigned',    [ -1,                         18_446_744_073_709_551_615 ] ],
    [ 'fractions and integers', [ 0.1, 1_000_000_000_000_000, 9**9**9 ] ],
    [ 'undef',                  [ 1, undef, 2.5 ] ],
    [ 'strings',                [ 'word', '7', q{}, "a\0b\xff" ] ],
    [ 'ragged rows',            [ [1], [], [ 2, 3 ] ] ],
    [ 'records',                [ { mass => 2, at => [ 0, 1 ] }, { mass => 0.5, at => [] } ] ],
    [ 'nothing',                [] ],
);
is_deeply rebuilt($_->[1]), $_->[1], $_->[0] for @kept;
ok same('0042') == 42, 'a string that looks like a number';
ok same(!1) == 0, 'false is 0';
utf8::upgrade(my $upgraded = "caf\xe9");
is same($upgraded), "caf\xe9", 'characters that are bytes';

my $rows = [ [1], [2] ];
ok same($rows) == $rows,              'a returned argument is itself';
ok rebuilt($rows)->[1] == $rows->[1], 'and so is a part of one';

sub twice :Kernel () { my $row = [1]; return ($row, $row) }
my @twice = twice();
ok $twice[0] == $twice[1], 'one array returned twice is one array';

sub bump :Kernel ($matrix) { $_->[0]++ for @$matrix; return }
my $shared = [ ([0]) x 3 ];
bump($shared);
is_deeply $shared, [ [3], [3], [3] ], 'a shared row stays shared';
my $weakly = [ [0] ];
weaken($weakly->[1] = $weakly->[0]);
bump($weakly);
is $weakly->[0][0], 2, 'through a weak reference too';

sub rework :Kernel ($matrix, $tally) {
    @$matrix[ 0, 1 ] = @$matrix[ 1, 0 ];
    push @{ $matrix->[0] }, 0.5;
    pop @$matrix;
    $tally->{calls} += 1 / $tally->{by};
    return;
}
my ($matrix, $tally) = ([ [1], [2], [3] ], { calls => 1, by => 0 });
my ($row, $element) = ($matrix->[1], \$tally->{calls});
dies_like { rework($matrix, $tally) } 'Illegal division by zero', 'an error';
is_deeply [ $matrix, $tally ], [ [ [1], [2], [3] ], { calls => 1, by => 0 } ], 'changes nothing';
$tally->{by} = 1;
rework($matrix, $tally);
is_deeply $matrix, [ [ 2, 0.5 ], [1] ], 'arrays grow, shrink and swap rows';
ok $row == $matrix->[0] && $tally->{calls} == 2, 'in place';
is $$element, 2, 'with the same elements';

my %walked = map { $_ => 1 } 'a' .. 'e';
my $steps  = 0;
same(\%walked) while each %walked and ++$steps < 10;
is $steps, 5, 'a call leaves `each` where it is';

sub halve :Kernel ($v) { $_ /= 2 for @$v; return $v }
my $typed = PerCUDA::array([ 3, 8 ], type => 'i');
ok halve($typed) == $typed, 'a typed array is returned itself';
is_deeply $typed->to_perl, [ 1, 4 ], 'and keeps its store rule';
sub grow :Kernel ($v) { $v->[@$v] = 1; return }
dies_like { grow($typed) } 'out of range', 'and its shape';

my ($cycle, $deep) = ({}, []);
$cycle->{next} = [$cycle];
$deep = [$deep] for 1 .. 1000;
tie my %tied, 'Tie::StdHash';
my @refused = (
    [ $cycle,                '$value is cyclic: $value->{next}[0] contains itself' ],
    [ $deep,                 '$value is nested more than 1000 deep' ],
    [ [ 1, sub { } ],        'not supported: $value->[1] is a CODE reference' ],
    [ { out => *STDOUT },    'not supported: $value->{out} is a glob' ],
    [ \1,                    'not supported: $value is a SCALAR reference' ],
    [ qr/a/x,                'not supported: $value is an object of class Regexp' ],
    [ [ [ 1, "\x{263a}" ] ], '$value->[0][1] has a wide character' ],
    [ \%tied,                '$value is a tied or magical hash' ],
);

sub size_of :Kernel ($value) {
    my $size = 1;
    $size += size_of($_) for ref $value eq 'ARRAY' ? @$value : ref $value ? values %$value : ();
    return $size;
}
dies_like { size_of($_->[0]) } $_->[1], $_->[1] for @refused;
ok same($cycle) == $cycle, 'what is only passed on is not looked into';
delete $cycle->{next};

my ($whole, %locked) = ([ [1], [2], [3] ], by => 1);
lock_keys(%locked);
dies_like { rework($whole, \%locked) } 'the kernel changes $tally, which is read-only', 'a locked hash';
is_deeply $whole, [ [1], [2], [3] ], 'leaves the other arguments whole';
my $cell = 8;
dies_like { halve(sub { \@_ }->($cell, $cell)) } 'alias: the kernel changes $v', 'one element twice';

done_testing;
