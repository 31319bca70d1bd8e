# The handlers in %SIG run while a kernel does.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(run_program);

# `after` sends a signal once the call has begun. Each kernel has been compiled by then.
my $prelude = <<~'PERL';
    use v5.36;
    use PerCUDA;
    use Time::HiRes qw(ualarm);
    $| = 1;
    sub after ($signal) { system "(sleep 0.1; kill -$signal $$) &" }
    sub spin :Kernel ($v, $for_ever) { my $i = 0; $i = ($i + $v->[0]) % 7 while $for_ever; return $i }
    spin(PerCUDA::array([1]), 0);
    PERL

for my $signal (qw(TERM INT USR1 HUP)) {
    is run_program($prelude . <<~"PERL"), "got $signal, end(status 768)", "a handler for $signal exits";
        END { print ', end' }
        \$SIG{$signal} = sub (\$name) { print "got \$name"; exit 3 };
        after('$signal');
        spin(PerCUDA::array([1]), 1);
        PERL
}

is run_program($prelude . <<~'PERL'), 'Reason 0', 'a handler dies of an object, and frees an argument';
    my $v = PerCUDA::array([1]);
    $SIG{USR2} = sub { undef $v; die bless [], 'Reason' };
    after('USR2');
    eval { spin($v, 1) };
    print ref $@, ' ', spin([1], 0);
    PERL

is run_program($prelude . <<~'PERL'), 'same, handled, kept', 'a handler that returns loses nothing';
    sub churn :Kernel ($v, $n) { $v->[0] = ($v->[0] * 3 + $_) % 1001 for 1 .. $n; return $v->[0] }
    sub short { churn(PerCUDA::array([1], type => 'q'), 5) }
    my $expected = churn(PerCUDA::array([1], type => 'q'), 2_000_000);
    my $handled  = 0;
    $SIG{ALRM} = sub { $handled++ if short() };
    $@ = 'kept';
    ualarm 1000, 1000;
    my $got = churn(PerCUDA::array([1], type => 'q'), 2_000_000);
    ualarm 0;
    print $got == $expected ? 'same' : $got, $handled > 1 ? ', handled' : '', ", $@";
    PERL

is run_program($prelude . <<~'PERL'), "stopped\n", 'a handler runs while only another thread has work left';
    BEGIN { $ENV{PERCUDA_THREADS} = 2 }
    sub last_spins :Kernel(size => 'out') ($out, $for_ever) {
        my $i = 0;
        $i = ($i + $_) % 7 for 1 .. 100;
        $i = ($i + 1) % 7 while $for_ever && $x == $#$out;
        $out->[$x] = $i;
    }
    my $out = PerCUDA::zeros([4096]);
    last_spins($out, 0);
    $SIG{ALRM} = sub { die "stopped\n" };
    for (1 .. 4) { ualarm 80_000; eval { last_spins($out, 1) } }
    print $@;
    PERL

my $flagged = $prelude . <<~'PERL';
    my $stop = 1;
    sub wait_for_word :Kernel () { my $n = 0; $n = ($n + 1) % 7 until $stop; return 'done' }
    wait_for_word();
    $stop = 0;
    $SIG{TERM} = sub { $stop = 1 };
    after('TERM');
    print wait_for_word();
    PERL
like run_program($flagged), qr/interrupted:[ ]a[ ]signal[ ]handler[ ]changed[ ]data/x,
  'a handler sets a flag that the kernel has copied';
is run_program("\$ENV{PERCUDA_FALLBACK} = 1;\n$flagged"), 'done', 'which perl can see';

is run_program($prelude . <<~'PERL'), "child, parent\n", 'a handler forks';
    $SIG{USR1} = sub { if (!fork) { print 'child, '; exit } wait; die "parent\n" };
    after('USR1');
    eval { spin(PerCUDA::array([1]), 1) };
    print $@;
    PERL

done_testing;
