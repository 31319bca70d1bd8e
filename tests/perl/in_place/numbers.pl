# Every operator on every pair of awkward values: the result, how it is held, and the warnings.
## no critic (ProhibitStringyEval, RequireArgUnpacking)

use strict;
use warnings;
use B ();

my $inf = 9**9**9;

# Each use gets fresh values, since perl caches what it converts.
sub values_to_try {
    return (
        0,     1,      -1,    2,       7,         -7,       63,                  64,
        0.5,   -2.5,   3e0,   -0.0 * 1, -1 / $inf, 1e15,    999_999_999_999_999, 2**53,
        1e300, $inf,   -$inf, $inf / $inf,         1 << 53, (1 << 53) + 1,       (1 << 62) + 3,
        ~0,    ~0 >> 1, -(~0 >> 1) - 1,            '12',    '1.50',              '3kb',
        q{},   undef,  1 == 1, 1 == 0,
    );
}

sub shown {
    my $flags = B::svref_2object(\$_[0])->FLAGS;
    my $held  = $flags & B::SVf_POK() ? 's' : $flags & B::SVf_IOK() ? 'i' : 'n';
    return defined $_[0] ? "$held$_[0]" : 'undef';
}

my $warnings = 0;
local $SIG{__WARN__} = sub { $warnings++ };

my @binary   = qw(+ - * / % ** & | ^ << >> < <= > >= == != <=> && || //);
my @formulas = (
    (map { "\$p $_ \$q" } @binary),
    (map { "\$p $_= \$q" } qw(+ - * / % & ||)),
    (map { "use integer; \$p $_ \$q" } qw(+ - * / % & << >> < >= !=)),
    (map { "$_ \$p" } qw(- ~ ! ++ -- abs int sqrt log exp sin defined length ord)),
    '$p++', '$p--', '$p ** 2', '$p % 8', '~$p & $q', '$p * 0.5 + $q', 'atan2 $p, $q', '$p ? $q : 3',
    'List::Util::max($p, $q)', 'List::Util::min($p, $q)', 'List::Util::sum($p, $q)', 'POSIX::floor($p)',
    'List::Util::sum(map { $_ } @{[ $p, $q ]})',
);
require List::Util;
require POSIX;

my $count = () = values_to_try();
for my $formula (@formulas) {
    for my $i (0 .. $count - 1) {

        # A new sub has room for more versions of its ops.
        my $code = eval "sub { my (\$p, \$q) = \@_; my \$r = do { $formula }; \$r }" or die "$@\n";
        my @results;
        for my $j (0 .. ($formula =~ /q\b/x ? $count - 1 : 0)) {
            push @results, map { eval { shown($code->((values_to_try())[$i], (values_to_try())[$j])) } // 'dies' } 1 .. 3;
        }
        print "$formula, $i: @results; $warnings\n";
    }
}
