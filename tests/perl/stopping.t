use v5.36;

use FindBin qw($RealBin);
use Test::More;
use Time::HiRes qw(alarm);

use lib "$RealBin/lib";
use Testing qw(dies_like run_program);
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

# Perl dies once 120 signals wait for their handlers, and none runs while a kernel is compiled.
is run_program(<<'PERL'), '500500 3 handled', 'a fast timer does not break into a long call';
use v5.36;
use PerCUDA;
use Time::HiRes qw(ualarm);
local $ENV{PERCUDA_CACHE} = '/dev/null';
sub total :Kernel ($v) { my $sum = 0; $sum += $_ for @$v; $sum }
my $signals = 0;
local $SIG{ALRM} = sub { ++$signals };
ualarm(500, 500);
my $first = total([ 1 .. 1000 ]);
PerCUDA::random([4_000_000]);
ualarm(0);
print "$first ", total([ 1, 2 ]), $signals ? ' handled' : ' lost';
PERL

done_testing;
