use v5.36;

use FindBin qw($RealBin);
use Test::More;
use Time::HiRes qw(alarm);

use lib "$RealBin/lib";
use Testing qw(dies_like);
use Endless;

my $signals;
local $SIG{ALRM} = sub { die "interrupted\n" if ++$signals == 3 };
for my $name (Endless::names()) {

    # The first call may be stopped while it is compiled.
    for (1 .. 2) {
        $signals = 0;
        alarm(0.02, 0.02);
        dies_like { Endless::for_ever($name) } qr/\A interrupted \z/x,
          "$name goes on after two signals, and stops at the third";
        alarm 0;
    }
    is Endless::briefly($name), 1, 'and the next call works';
}

done_testing;
