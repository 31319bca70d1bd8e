# A plain kernel has perl's own numbers: a guess that fails makes it go on in a wider form.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(dies_like run_program);

use PerCUDA;

my @EDGES = map { ($_, "-$_") } qw(
  0 1 2 3 7 64 0.5 0.75 2.5 3.0 3001 2097153 33554432 2147483648 4294967295 4294967296 3037000500 999999999999999
  1e15 1000000000000001 4503599627370496.0 9007199254740991 9007199254740992 9007199254740993 9007199254740992.0 1e17
  4611686018427387904 4611686018427387904.0 9223372036854775807 9223372036854775808 9223372036854775808.0 1.2e19
  18446744073709551615 18446744073709551616 1e30 9**9**9 9**9**9/9**9**9
);

## no critic (ProhibitStringyEval)
my @numbers = map { scalar eval } @EDGES;

# Perl notes in a scalar that it has been used as an integer, so each operation gets copies.
for my $formula (
    (map { "\$p $_ \$q" } qw(+ - * / % ** < <= == != <=> & | << >>)),
    '-$p', 'abs $p', 'int $p', '~$p', '$p ** 2', '$p ** 3', '$p ** 0.5', 'int($p / $q)', 'use integer; $p + $q'
  )
{
    my $guard = $formula =~ m{[/%]}x ? 'abs(my $size = $r) < 1 ? 0 : ' : q{};
    # With such an exponent, perl's own test of whether a power fits overflows.
    $guard = '(my $size = $r) > 1e18 && (my $base = $l) != -1 ? 0 : ' if $formula eq '$p ** $q';
    my $body = "my \@all; for my \$l (\@\$v) { for my \$r (\@\$v) { my (\$p, \$q) = (\$l, \$r);"
      . " push \@all, $guard do { $formula } } } \\\@all";
    my ($kernel, $perl) = map { eval "return sub $_ (\$v) { $body }" or BAIL_OUT($@) } ':Kernel', q{};
    my ($got, $wanted) = map {
        [ map { defined ? "$_ " . sprintf '%.17g', $_ || 0 : 'undef' } $_->([@numbers])->@* ]
    } $kernel, $perl;
    my @wrong = grep { $got->[$_] ne $wanted->[$_] } keys @$wanted;
    is scalar @wrong, 0, "$formula, of every two edges"
      or diag map { "$EDGES[$_ / @EDGES], $EDGES[$_ % @EDGES]: $got->[$_], not $wanted->[$_]\n" } splice @wrong, 0, 5;
}
## use critic

srand 1;
my @fractions = map { rand 1000 } 1 .. 20_000;

sub serial_powers :Kernel(parallel => 0) ($v) {
    return [ map { ($_**2, $_**0.5, $_**3, $_**-1) } @$v ];
}
ok pack('d*', serial_powers(\@fractions)->@*) eq pack('d*', map { ($_**2, $_**0.5, $_**3, $_**-1) } @fractions),
  q{serial `**` has perl's very bits};

sub fields :Kernel ($line) {
    return [ map { $_ + 0 } split q{ }, $line ];
}
my @texts = (
    (map { sprintf '%.*e', 1 + $_ % 30, rand() * 10**(rand(630) - 324) } 1 .. 2000),
    qw(0.30000000000000004 1e400 1e-400 4.9e-324 2.4e-324 9007199254740993.0 18446744073709551616 -9223372036854775809 Inf)
);
is_deeply [ map { sprintf '%.17g', $_ } fields("@texts")->@* ], [ map { sprintf '%.17g', $_ } @texts ],
  'a decimal of any length is read as perl reads it';

sub even :Kernel ($n) { return $n % 2 == 0 }

sub evens :Kernel ($v) {
    return [ map { $_ % 2 == 0 } @$v ];
}
sub shown :Kernel ($flag) { return length $flag, $flag }
is_deeply [ even(3), even(4), evens([ 1, 2 ]), shown(!1) ], [ q{}, 1, [ q{}, 1 ], 0, q{} ], 'false is empty';
is even(3) + 1, 1, 'and is still 0, with no warning';

{
    no warnings qw(uninitialized numeric);    ## no critic (ProhibitNoWarnings)
    sub lax_total :Kernel ($v) { my $sum; $sum = $sum + $v->[$_] for 0 .. @$v; return $sum }
}
sub strict_total :Kernel ($v) { my $sum = 0; $sum += $_ for @$v; return $sum }
is lax_total([ 1, undef, '3kb', q{}, ' 2.5e1x', 'kb' ]), 29, 'where perl is silent, undef and any text are numbers';
dies_like { lax_total(PerCUDA::zeros([3])) } 'out of range', 'but a typed array keeps its index errors';
dies_like { strict_total([ 1, '3kb' ]) } q{isn't numeric}, 'and where perl warns, that is an error';

sub scale_and_cancel :Kernel ($v, $n) { $v->[0] *= 2; return $n / 1 * $n - ($n - 1) * ($n + 1) }
my $scaled = PerCUDA::array([1], type => 'd');
is_deeply [ scale_and_cancel($scaled, 94_906_267), $scaled->[0] ], [ 1, 2 ], 'nothing is rounded beside a typed array';

sub count_and_square :Kernel ($calls, $n) { $calls->[0]++; return $n * $n }
for my $calls ([0], PerCUDA::zeros([1])) {
    is_deeply [ count_and_square($calls, 1 << 40), $calls->[0] ], [ 2**80, 1 ], 'no store is made twice';
}

is run_program(<<~'PERL'), '1 1099511627776 1.20892581961463e+24 1.32922799578492e+36 ', 'and nothing is printed twice';
    use v5.36;
    use PerCUDA;
    sub powers :Kernel ($n) { my $power = 1; for (1 .. 4) { print "$power "; $power *= $n } }
    powers(1 << 40);
    PERL

# Each is first called with numbers that its guesses hold for.
sub bump_a_few :Kernel ($v, $n) { $v->[ 7919 * $_ ]++ for 1 .. 3; return $n * $n }
sub bump_all :Kernel ($v, $n) { $_++ for @$v; return $n * $n }
sub bump_cells :Kernel(size => 'v') ($v, $n) { $v->[$x] += $x < @$v - 1 ? 1 : $n * $n > 0 }
for my $case ([ \&bump_a_few, 3 ], [ \&bump_all, 100_000 ], [ \&bump_cells, 100_000 ]) {
    my ($bump, $stores) = @$case;
    my $counts = PerCUDA::zeros([100_000], type => 'i');
    $bump->($counts, $_) for 1 << 31, 1 << 31, 1 << 40;
    is_deeply [ grep { $_ } $counts->to_perl->@* ], [ (3) x $stores ], "a later call starts over, after $stores stores";
}

done_testing;
