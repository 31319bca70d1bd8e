# Plain kernels: the ways of writing and calling one, and what it sees of the program.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(dies_like engine run_program);

use PerCUDA;

sub norm :Kernel ($v) {
    my $sum = 0;
    $sum += $_ * $_ for @$v;
    return sqrt $sum;
}
is norm([ 3, 4 ]), 5, 'a plain kernel';
is PerCUDA::runner(\&norm)->engine, engine(), 'runs on the engine asked for' if engine() ne 'auto';
dies_like { norm() } 'Too few arguments', 'a signature counts the arguments';

sub evens :Kernel {    ## no critic (RequireArgUnpacking)
    my @found = grep { $_ % 2 == 0 } @_;
    return @found;
}
is_deeply [ evens(1 .. 6) ], [ 2, 4, 6 ], '@_ as data, in list context';
is scalar evens(1 .. 1000), 500, 'and in scalar context';
is_deeply [ [ evens(1) ], scalar evens() ], [ [], 0 ], 'an empty list';

sub nothing :Kernel { return }
is_deeply [ [ nothing() ], [ scalar nothing() ] ], [ [], [undef] ], 'a bare return';

my $runner = PerCUDA->new(source => 'my $sum = 0; $sum += $_ for @_; return ($sum, scalar @_);');
is_deeply [ $runner->run(1, 2, 3.5) ], [ 6.5, 3 ], 'PerCUDA->new without `size`';
is(PerCUDA->new(source => sub ($n) { $n + 1 })->run(2), 3, 'of a code reference');

sub factorial :Kernel ($n) { return $n < 2 ? 1 : $n * factorial($n - 1) }
is factorial(20), 2_432_902_008_176_640_000, 'a kernel that calls itself';

sub unit :Kernel ($v) { return $v->[0] / norm($v) }
is unit(PerCUDA::array([ 3, 4 ])), 0.6, 'or another kernel';

my %weight = (A => 1, C => 10);
our %bonus = (C => 100);    ## no critic (ProhibitPackageVars)
use constant { MOTIF => '0.50', COST => { gap => 1000 } };

sub score :Kernel ($text) {
    my $score = COST->{gap} * length MOTIF;
    $score += $weight{$_} + ($bonus{$_} // 0) for split //, $text;
    return $score;
}
is score('ACA'), 4112, 'outer hashes, and constants that are strings and hashes';
$weight{A} = 2;
is score('ACA'), 4114, 'have their values at the call';

sub level :Kernel () { return $ENV{LEVEL} + 1 }
is do { local $ENV{LEVEL} = 2; level() }, 3, '%ENV is one of them';

my @log;
sub note_down :Kernel ($value) { push @log, $value; return }
note_down($_) for 1, 2.5;
is_deeply \@log, [ 1, 2.5 ], 'an outer array is written';

my ($calls, $latest) = (0);
sub remember :Kernel ($list, $by) { ($calls, $latest) = ($calls + 1, $list); return 1 / $by }
remember(\@log, 1) for 1, 2;
dies_like { remember([], 0) } 'Illegal division by zero', 'a call that fails assigns nothing';
ok $calls == 2 && $latest == \@log, 'the others assign outer scalars';

sub weigh :Kernel(size => 'out') ($text, $table, $words, $out) {
    $out->[$x] = $table->{ substr $text, $x, 1 } * length($text) + length $words->[$x];
}
is_deeply weigh('010', { 0 => 1, 1 => 10 }, [ 'a', 'bc', q{} ], [ 0, 0, 0 ]), [ 4, 32, 3 ],
  'a grid kernel reads strings and hashes too';

sub widths :Kernel(size => 'rows') ($rows, $out) { $out->[$x] = length $rows->[$x] }
is_deeply widths([ '0101', '10' ], []), [ 4, 2 ], 'even if they look like numbers';

my %styles = (
    'no strict, a prototype and `shift`' =>
      'use PerCUDA; sub f ($$) :Kernel { my $n = shift; $n * shift } print f 6, 7;',
    'a prototype that takes a reference' =>
      'use PerCUDA; sub f (\@) :Kernel { $_[0][0] * $_[0][1] } @v = (6, 7); print f @v;',
    'a byte-order mark and CRLF' =>
      "\xEF\xBB\xBFuse PerCUDA; sub g { 6 }\r\nsub f :Kernel {\r\n  g() * 7;\r\n}\r\nprint f();\r\n",
    'another package, and a helper that comes later' =>
      "package P;\nuse PerCUDA;\nsub f :Kernel { g(6) }\nprint P::f();\nsub g { 7 * shift }",
    'package variables as its own' => 'use PerCUDA; sub f :Kernel { $s = 0; for ($i = 0; $i < @_; $i++) { $s += $_[$i] } } f(6, 15); print $s * $i;',
    'a package variable named $x' => 'use PerCUDA; $x = 6; sub f :Kernel { $x * 7 } print f();',
    'a method of a class'         => 'use PerCUDA; sub f :Kernel { my ($class, $n) = @_; $n * 7 } print main->f(6);',
);
is run_program($styles{$_}), 42, $_ for sort keys %styles;

my $talker = <<~'PERL';
    use v5.36;
    use PerCUDA;
    sub talk :Kernel ($n) { print "a$n "; print STDOUT 'b '; print STDERR 'c '; return 1 / $n }
    $| = 1;
    PERL
is run_program($talker . 'print "< "; talk(1); print ">";'), '< a1 b c >', 'printing keeps its order';
is run_program($talker . 'open my $to, ">", \my $text; select $to; eval { talk(0) }; print STDOUT "[$text]";'),
  'b c [a0 ]', 'goes to the selected handle, and is not lost to an error';
is run_program($talker . <<~'PERL'), "a2 b c refused\n0.5", 'a handle that dies';
    sub TIEHANDLE { bless [] }
    sub PRINT     { die "refused\n" }
    tie *STDOUT, 'main';
    eval { talk(1) };
    untie *STDOUT;
    print $@, talk(2);
    PERL

done_testing;
