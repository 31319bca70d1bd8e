# Each way of writing and of calling a :Kernel sub.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(dies_like engine error_of);

use PerCUDA;

my $taken_early;
BEGIN { $taken_early = \&double }

sub double :Kernel(size => 'in') ($in, $out) {
    $out->[$x] = 2 * $in->[$x];
}

is_deeply double([ 1, 2 ], []), [ 2, 4 ], 'a named sub';
is PerCUDA::runner(\&double)->engine, engine(), 'runs on the engine asked for' if engine() ne 'auto';
is_deeply $taken_early->([3], []), [6], 'a reference taken before the sub was compiled';
is_deeply sub { goto &double }
  ->([4], []), [8], 'goto';

my $anonymous = sub :Kernel(size => 'in') {
    my ($in, $out) = @_;
    $out->[$x] = -$in->[$x];
};
is_deeply $anonymous->([ 1, 2 ], []), [ -1, -2 ], 'an anonymous sub that reads @_';

sub adder ($amount) {
    return sub :Kernel(size => 'out') ($out) { $out->[$x] += $amount };
}
my @adders = map { adder($_) } 1, 0.5;
is_deeply [ map { $_->([10]) } @adders, $adders[0] ], [ [11], [10.5], [11] ],
  'closures keep their own variables';

my @from_lexical;
for my $factor (2, 3) {
    my sub scaled ($value) { return $value * $factor }
    my sub scale :Kernel(size => 'out') ($out) { $out->[$x] = scaled($x + 1) }
    push @from_lexical, scale([ 0, 0 ]);
}
is_deeply \@from_lexical, [ [ 2, 4 ], [ 3, 6 ] ], 'lexical subs, made again on each pass';

sub split_up :Kernel(size => 'in') ($in, $out_low, $out_high) {
    ($out_low->[$x], $out_high->[$x]) = ($in->[$x] % 10, int($in->[$x] / 10));
}
my ($low, $high) = ([], []);
my @returned = split_up([42], $low, $high);
ok @returned == 2 && $returned[0] == $low && $returned[1] == $high,
  'the written arrays are returned themselves';
is_deeply scalar split_up([42], [], []), [2], 'the first in scalar context';

sub only_high :Kernel(size => 'in', retval => ['out_high']) ($in, $out_low, $out_high) {
    ($out_low->[$x], $out_high->[$x]) = (0, $in->[$x]);
}
is_deeply [ only_high([7], [], []) ], [ [7] ], 'retval';

sub fill :Kernel(size => 'out') ($out, $value) { $out->[$x] = $value }
my $text = 'n17';
is_deeply fill([0], substr $text, 1), [17], 'an argument with magic';

sub many :Kernel(size => 'out') (
    $out, $s1, $s2, $s3, $s4, $s5, $s6, $s7, $s8, $s9, $t1, $t2, $t3, $t4, $t5, $t6, $t7, $t8
  )
{
    $out->[$x] =
      $s1 + $s2 + $s3 + $s4 + $s5 + $s6 + $s7 + $s8 + $s9 + $t1 + $t2 + $t3 + $t4 + $t5 + $t6 + $t7 + $t8;
}
is_deeply many([0], 1 .. 17), [153], 'more arguments than the room kept for them';

my $division_line = __LINE__ + 3;

sub invert :Kernel(size => 'in') ($in, $out) {
    $out->[$x] = 1 / $in->[$x];
}
my $untouched = [ 7, 7, 7 ];
my ($error, $call_line) = (error_of(sub { invert([ 1, 2, 0 ], $untouched) }), __LINE__);
like $error, qr/Illegal[ ]division[ ]by[ ]zero/x,                           'an error has perl\'s words';
like $error, qr/\Q${\ __FILE__}\E (?: : | [ ]line[ ] ) $division_line \b/x, 'and the kernel\'s line';
like $error, qr/^called[ ]at[ ]\Q${\ __FILE__}\E[ ]line[ ]$call_line[.]$/mx, 'and that of the call'
  if engine() ne 'perl';
is_deeply $untouched,      [ 7, 7, 7 ], 'Perl arrays are unchanged';
is_deeply invert([4], []), [0.25],      'the next call works';

dies_like { double([undef], []) } 'uninitialized', 'arithmetic on undef';
dies_like { double([1]) } qr/\$out[ ]is[ ]missing/x, 'too few arguments';
dies_like { double([1], [], 'three') } 'Too many arguments for double (got 3; expected 2)', 'too many';

sub misspelt :Kernel(size => 'out', engin => 'gpu') ($out) { $out->[$x] = 1 }
dies_like { misspelt([0]) } qr/option .* engin/x, 'an unknown option';

{
    my $x      = 5;                                                       ## no critic (ProhibitReusedNames)
    my $hidden = sub :Kernel(size => 'out') ($out) { $out->[$x] = 1 };
    dies_like { $hidden->([0]) } qr/\$x .* hide|hide .* \$x/x, 'an outer `my $x`';
}

{
    local ($@, $!) = ('earlier', 2);    ## no critic (RequireLocalizedPunctuationVars)
    my $fresh = sub :Kernel(size => [1]) ($out) { $out->[$x] = 1 };
    $fresh->([0]);
    is $@, 'earlier', 'a first call leaves $@ alone';
}

package Tagged {
    my @seen;
    sub MODIFY_CODE_ATTRIBUTES ($package, $code, @attributes) { push @seen, @attributes; return }
    use PerCUDA;
    sub both :Tag :Kernel(size => 'out') ($out) { $out->[$x] = $x }
    sub seen ()                                   { return "@seen" }
}

package Tagged::Child {    ## no critic (ProhibitMultiplePackages)
    use parent -norequire, 'Tagged';
    use PerCUDA;
    sub inherited :Inherited :Kernel(size => 'out') ($out) { $out->[$x] = 1 }
}
is_deeply Tagged::both([ 0, 0 ]), [ 0, 1 ], 'a kernel with another attribute';
is Tagged::seen(), 'Tag Inherited', 'whose handler, own or inherited, still runs';

done_testing;
