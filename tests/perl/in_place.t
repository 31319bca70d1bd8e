# Each program in in_place/ prints what plain perl prints, with every loop forced hot and with the usual counts.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(run_perl);

local $ENV{PERCUDA_ENGINE} = 'auto';
delete local $ENV{PERCUDA_FALLBACK};

for my $program (glob "$FindBin::Bin/in_place/*.pl") {
    my ($name) = $program =~ m{([^/]+) \z}x;
    my $expected = run_perl(q{}, $program);
    unlike $expected, qr/\A \z | [(] status [ ] \d+ [)] \z/x, "perl runs $name";
    for my $always (0, 1) {
        local $ENV{PERCUDA_ALWAYS_HOT} = $always;
        is_deeply [ split /^/x, run_perl(q{}, '-MPerCUDA::Auto', $program) ], [ split /^/x, $expected ],
          $name . ($always ? ', always hot' : q{});
    }
}

done_testing;
