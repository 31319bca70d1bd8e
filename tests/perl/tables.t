# A large literal table is data, so it compiles at once. As code it would take many minutes.
use v5.36;

use PerCUDA;
use Test::More;

local $ENV{PERCUDA_FALLBACK} = 0;

my $ROWS = 15_000;
my $rows = join q{,}, map { "[$_, -$_ / 7, 2 * HALF, 'r$_']" } 1 .. $ROWS;
my @wanted = (2, -2 / 7, 1, 'r2');

sub HALF : prototype() { 0.5 }    ## no critic (RequireFinalReturn)

sub kernel_of ($body) {
    return eval "return sub :Kernel (\$i) { $body }" // BAIL_OUT($@);    ## no critic (ProhibitStringyEval)
}

is_deeply kernel_of("my \@table = ($rows); \$table[\$i]")->(1), \@wanted, 'rows of constant expressions';

my $counted = kernel_of("if (\$i) { state \$table = [$rows]; return ++\$table->[\$i][0] } 0");
is_deeply [ map { $counted->(1) } 1, 2 ], [ 3, 4 ], 'a state variable, which keeps its changes';

my $few   = join q{,}, ('[0, 0]') x 100;
my $fresh = kernel_of("my \$sum; for (1 .. \$i) { my \@table = ($few); \$sum += ++\$table[5][1] } \$sum");
is $fresh->(3), 3, 'a loop gets new rows each time';

done_testing;
