use v5.36;

use FindBin qw($RealBin);
use Test::More;
use Time::HiRes qw(alarm);

use lib "$RealBin/lib";
use Testing qw(dies_like);
use Endless;

local $SIG{ALRM} = sub { };
for my $name (Endless::names()) {

    # The first call may be stopped as soon as it is compiled. A signal that comes before a call does not stop it.
    for (1 .. 2) {
        alarm(0.05, 0.05);
        dies_like { Endless::for_ever($name) } 'interrupted', "$name stops";
        alarm 0;
    }
    is Endless::briefly($name), 1, 'and the next call works';
}

done_testing;
