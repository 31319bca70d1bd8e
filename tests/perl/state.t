# A `state` variable is the sub's own, whether perl or compiled code runs it.
use v5.36;

use PerCUDA;
use Test::More;

local $ENV{PERCUDA_FALLBACK} = 0;

sub ticket ($first) {
    state $next = $first;
    return $next++;
}

sub serial ($first) {
    state @issued = ($first);
    return push @issued, $first;
}

sub take :Kernel ($first) { return ticket($first), serial($first) }

is ticket(10), 10, 'perl sets one variable';
is_deeply [ take(50) ], [ 11, 2 ], 'the kernel goes on with it, and sets the other';
is serial(70), 3, 'perl does not set that again';
is_deeply [ take(90) ], [ 12, 4 ], 'and both keep their values';

done_testing;
