# `rand` in a plain kernel is perl's own. Each sub is run compiled and by perl, from the same seed.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(dies_like);

use List::Util qw(shuffle sum);
use PerCUDA;

sub walk ($depth) { return $depth == 0 ? rand : walk($depth - 1) - rand() + walk($depth - 1) }

sub fall ($depth) {
    my $drawn = rand;
    return $depth == 0 ? $drawn / $depth : fall($depth - 1) + rand;
}

my %subs = (
    'a few draws'             => sub ($n) { return (rand, rand 10, rand 0, rand(-$n)) },
    'draws that are not used' => sub ($n) {
        for (1 .. $n) { my $unused = rand }
        return 1;
    },
    'a loop that may be parallel' => sub ($n) {
        return scalar grep { rand() < rand() } 1 .. 60 * $n;
    },
    'a list of them' => sub ($n) {
        return sum map { int rand 1000 } 1 .. $n;
    },
    'draws under a test' => sub ($n) {
        return sum map { $_ % 3 ? int rand 9 : 0 } 1 .. $n;
    },
    'draws that cannot be counted' => sub ($n) { my $tries = 0; $tries++ while rand() > 1 / $n; return $tries },
    'a map that feeds a map'       => sub ($n) {
        return map { $_ - rand } map { rand } 1 .. $n / 1000;
    },
    'a recursive helper'          => sub ($n) { return walk(5) },
    'shuffle'                     => sub ($n) { return shuffle 1 .. 20 },
    'srand'                       => sub ($n) { return (rand, srand($n), rand, srand(-7.5), rand) },
    'srand alone, of a long seed' => sub ($n) { srand $n * 1_000_000_007; return 1 },
    'an error'                    => sub ($n) { my $sum = 0; $sum += rand() / ($_ - 100) for 1 .. $n; return $sum },
    'an error in a recursion'     => sub ($n) { return fall(6) },
    'no draw'                     => sub ($n) { return $n < 0 ? rand : 1 },
);

sub trace_of ($call) {
    srand 7;
    return [
        map {
            (eval { [ $call->(5000) ] } // 'died', rand)
        } 1,
        2
    ];
}

for my $name (sort keys %subs) {
    my $runner = PerCUDA->new(source => $subs{$name});
    $runner->compile(5000);
    is_deeply trace_of(sub ($n) { $runner->run($n) }), trace_of($subs{$name}), $name;
}

sub roll_with (@options) {
    my $runner = PerCUDA->new(source => 'return (rand, rand)', @options);
    return trace_of(sub ($n) { $runner->run });
}
my $perls  = trace_of(sub ($n) { (rand, rand) });
my $philox = roll_with(rand => 'parallel');
isnt $philox->[0][0], $perls->[0][0],  q{rand => 'parallel' has other numbers};
isnt $philox->[0][0], $philox->[2][0], 'which differ from call to call';
is $philox->[1],      $perls->[0][1],  'and take one draw as their seed';
is_deeply roll_with(fast => 1),                 $philox, '`fast` implies it';
is_deeply roll_with(fast => 1, rand => 'perl'), $perls,  'unless it is told otherwise';
dies_like { roll_with(rand => 1) } q{the option 'rand' takes perl or parallel}, 'a wrong value';

done_testing;
