# What a kernel sees of the program around it.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(dies_like engine error_of);

use PerCUDA;

use List::Util qw(max);
use Math::Trig qw(pi deg2rad);
use POSIX      qw(floor DBL_MAX);

## no critic (ProhibitPackageVars): they are part of what is tested
use constant {
    THIRD   => 1 / 3,
    HUGE    => 18_446_744_073_709_551_615,
    ENDLESS => -9**9**9,
    PRIMES  => [ 2, 3, 5 ]
};
use constant CORNER => (4, 6);

sub constants :Kernel(size => [1]) ($out, $whole) {
    my ($width, $height) = CORNER;
    ($out->[0], $out->[1], $out->[2], $out->[3]) = (THIRD, ENDLESS, PRIMES->[2], $width * $height);
    $whole->[0] = HUGE;
}
my ($fractions, $whole) = constants([ (0) x 4 ], [0]);
cmp_ok $fractions->[0], q{==}, 1 / 3, 'a constant keeps every digit';
is_deeply [ @$fractions[ 1 .. 3 ], @$whole ], [ '-Inf', 5, 24, '18446744073709551615' ],
  'constants of each kind';

PRIMES->[2] = 7;
is((constants([ (0) x 4 ], [0]))[0][2], 7, 'what a constant refers to is read at the call');

sub imported :Kernel(size => [1]) ($out, $value) {
    ($out->[0], $out->[1], $out->[2], $out->[3]) = (floor($value), max($value, 9), deg2rad(90) / pi, DBL_MAX);
}
is_deeply imported([ (0) x 4 ], -2.5), [ -3, 9, 0.5, DBL_MAX ], 'imported functions';

my $gain  = 2;
my @table = (10, 20);
my $rows  = [ [1], [2] ];
our $offset = 100;
our @extra  = (0, 0);

sub outer :Kernel(size => [2]) ($out) {
    $out->[$x] = $gain * $table[$x] + $rows->[$x][0] + $offset + $main::extra[$x];
}
is_deeply outer([]), [ 121, 142 ], 'outer scalars and arrays';
($gain, $table[1], $rows) = (0.5, 30, PerCUDA::array([ [3], [4] ]));
is_deeply outer([]), [ 108, 119 ], 'have their values at the call';
{
    local ($offset, @extra) = (0, 1000, 2000);
    is_deeply outer([]), [ 1008, 2019 ], 'under `local` too';
}
$table[0] = 'ten';
like error_of { outer([]) }, engine() eq 'perl' ? qr/"ten"/x : qr/\$table\[0\][ ]is[ ]the[ ]string[ ]"ten"/x,
  'a bad outer value is named';

package Other {
    our $bias = 7;
    my $private = 3;
    sub shifted ($value) { return $value * $private + $bias }

    package main;    ## no critic (ProhibitMultiplePackages)
    sub through_our :Kernel(size => [1]) ($out) { $out->[$x] = $bias }
}
sub elsewhere :Kernel(size => [2]) ($out) { $out->[$x] = Other::shifted($x) }
is_deeply elsewhere([]),   [ 7, 10 ], 'a helper sees its own variables';
is_deeply through_our([]), [7],       'an `our` of another package';

sub step ()                              { return 1 }
sub stepped :Kernel(size => [1]) ($out) { $out->[$x] = step() }
is_deeply stepped([]), [1], 'a helper';
{
    no warnings 'redefine';
    local *step = sub () { return 2 };
    is_deeply stepped([]), [2], 'that is redefined';
}
is_deeply stepped([]), [1], 'and restored';

{
    use integer;
    sub halve ($value) { return $value / 2 }
    sub truncating :Kernel(size => [1]) ($out, $value) { $out->[$x] = $value / 2 }
}
sub mixed :Kernel(size => [1]) ($out, $value) { $out->[$x] = halve($value) / 2 }
is_deeply truncating([], -7), [-3],  '`use integer` around a kernel';
is_deeply mixed([], 7),       [1.5], 'around a helper alone';

sub undefined :Kernel(size => [1]) ($out) { $out->[$x] = nowhere($x) }
dies_like { undefined([]) } qr/names[.]t:${\ (__LINE__ - 1)}: .* nowhere/x, 'an unknown sub';

done_testing;
