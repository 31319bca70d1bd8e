# Perl arrays as arguments: what goes in, what comes back, and what is refused.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(dies_like engine error_of);

use PerCUDA;

use Scalar::Util qw(weaken);
use Storable     qw(dclone);
use Tie::Array   ();
use Tie::Scalar  ();

my $copy_line = __LINE__ + 1;
sub copy :Kernel(size => 'in') ($in, $out) { $out->[$x] = $in->[$x] }
sub copy_rows :Kernel(size => 'in') ($in, $out) { $out->[$x][$y] = $in->[$x][$y] }
sub halve :Kernel(size => 'out') ($out) { $out->[$x] /= 2 }

my @kept = (
    [ 'the ends of the signed integers', [ -9_223_372_036_854_775_808, 9_223_372_036_854_775_807 ] ],
    [ 'signed and unsigned together',    [ -1,                         18_446_744_073_709_551_615 ] ],
    [ 'a whole double beside them',      [ 1e3,                        9_007_199_254_740_993 ] ],
    [ 'fractions after integers',        [ 1,                          2,        0.1 ] ],
    [ 'Inf and NaN',                     [ 9**9**9,                    -9**9**9, 9**9**9 / 9**9**9 ] ],
    [ 'undef',                           [ 1,                          undef,    2.5 ] ],
    [ 'nothing',                         [] ],
);
is_deeply copy($_->[1], []), $_->[1], $_->[0] for @kept;

my $from_strings = copy([ '12', ' 3.5 ', '-4e2', "7\n", '0 but true', !1 ], []);
is_deeply [ map { 0 + $_ } @$from_strings ], [ 12, 3.5, -400, 7, 0, 0 ], 'strings that look like numbers';
is_deeply copy(['-9007199254740993'], []),   [-9_007_199_254_740_993],   'with every digit';

my @holes;
$holes[2] = 5;
is_deeply copy(\@holes, [ 1, 1, 1 ]), [ undef, undef, 5 ],   'holes';
is_deeply halve([ 1, 2, 3 ]),         [ 0.5,   1,     1.5 ], 'integers become fractions';

my $out = [ [ 0, 0 ], [ 0, 0 ] ];
my ($row, $element) = ($out->[1], \$out->[0][1]);
copy_rows([ [ 1, 2.5 ], [ 3, 4 ] ], $out);
is_deeply [ $row, $$element ], [ [ 3, 4 ], 2.5 ], 'references to rows and elements stay good';
is_deeply copy([0.5], [ 0, '007', 0.25, undef ]), [ 0.5, '007', 0.25, undef ],
  'what is not written stays as it is';

sub accumulate :Kernel(size => 'in') ($in, $out) {
    $out->[$x] += $in->[$x];
    $out->[$x] += $in->[$x];
}
my $both = [ 1, 2 ];
is_deeply accumulate($both, $both), [ 4, 8 ], 'one array passed twice';
is_deeply copy_rows([ ([ 1, 2 ]) x 2 ], []), [ [ 1, 2 ], [ 1, 2 ] ], 'a shared row that is only read';

sub refused ($name, $words, $in, $target = [ [ 7, 7 ], [ 7, 7 ] ]) {
    my $before = dclone($target);
    dies_like { copy_rows($in, $target) } qr/nested[.]t:${\ ($copy_line + 1)}:[ ]error:[ ]\Q$words\E/x, $name;
    is_deeply $target, $before, "$name: the data is whole";
    return;
}

my $square = [ [ 1, 2 ], [ 3, 4 ] ];

# A kernel may read such data, so it is the compiler that objects, and a note that names the element.
for my $case (
    [ '$in->[1][0] is the string "3 apples", where a number', [ [ 1, 2 ],   [ '3 apples', 4 ] ] ],
    [ '$in->[0][1] is the string ""',                         [ [ 1, q{} ], [ 3,          4 ] ] ],
    [ '$in->[1][1] is a HASH reference',                      [ [ 1, 2 ],   [ 3,          {} ] ] ],
  )
{
    last if engine() eq 'perl';    # Which copies a string without a word.
    my ($words, $in) = @$case;
    like error_of { copy_rows($in, []) }, qr/\A [^\n]* nested[.]t:${\ ($copy_line + 1)}: .* ^note:[ ]\Q$words\E/msx, $words;
}
refused('a word to be written', '$out->[0][0] is the string "N/A"', $square, [ [ 'N/A', 7 ], [ 7, 7 ] ]);
refused('a word for it all', '$in is the string "abc", where a number or an array',       'abc');
refused('an object',         '$in is an object of class Thing',                           bless {}, 'Thing');
refused('a short row', '$in is ragged: $in->[1] has length 1, but $in->[0] has length 2', [ [ 1, 2 ], [3] ]);
refused('a missing row',  '$in is ragged: $in->[1] is undef',       [ [ 1, 2 ], undef ]);
refused('a row too many', '$in is ragged: $in->[1][1] is an array', [ [ 1, 2 ], [ 3, [4] ] ]);
refused('a repeated row', 'alias: the kernel writes $out, which holds one row', $square, [ ([ 7, 7 ]) x 2 ]);
refused('a row in both',  'alias: $in and $out hold the same row', $square, [ $square->[1], [ 7, 7 ] ]);

my $weakly = [ [ 7, 7 ] ];
weaken($weakly->[1] = $weakly->[0]);
refused('a weakly repeated row', 'alias', $square, $weakly);

my ($at_start, $further_on) = ([], [ [ 1, 2 ], [3] ]);
push @$at_start,           $at_start;
push $further_on->[1]->@*, $further_on;
refused('a cycle at the start', '$in is cyclic: $in->[0] ',    $at_start);
refused('a cycle further on',   '$in is cyclic: $in->[1][1] ', $further_on);
@$_ = () for $at_start, $further_on;

tie my @tied, 'Tie::StdArray';
@tied = (1, 2);
refused('a tied array', '$in is a tied', \@tied);
refused('a tied row', '$in->[1] is a tied', [ [ 1, 2 ], \@tied ]);
my $holder = [ [ 1, 2 ], [ 3, 4 ] ];
tie $holder->[1][0], 'Tie::StdScalar';
refused('a tied element', '$in->[1][0] is tied', $holder);

my $frozen = [ [ 7, 7 ], [ 7, 7 ] ];
Internals::SvREADONLY($frozen->[1][1], 1);
refused('a read-only element', 'the kernel writes $out->[1][1], which is read-only', $square, $frozen);

my $cell = 7;
refused(
    'one element twice',
    'alias: the kernel writes $out, which holds one element',
    $square,
    [
        [ 7, 7 ],
        sub { \@_ }
          ->($cell, $cell)
    ]
);

is_deeply copy_rows($square, []), $square, 'the next call works';

done_testing;
