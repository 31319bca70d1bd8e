# Runs programs on two ranks of this machine.
# ranks.t PERCUDAC SAXPY-SAMPLE ENGINE; PERL5LIB must lead to the module.

use v5.36;
use FindBin qw($RealBin);
use lib "$RealBin/../kernels/support/lib", "$RealBin/../perl/lib";
use KernelTest::Process qw(run_process);
use Test::More;
use Testing qw(slurp);

use File::Temp  ();
use List::Util  qw(sum0);
use Time::HiRes qw(sleep);

my ($percudac, $saxpy, $engine) = @ARGV;
plan skip_all => "there is no Open MPI's mpirun" if run_process('mpirun', '--version')->{out} !~ /Open [ ]? (?:MPI|RTE)/x;
plan skip_all => "there is no $engine engine"
  if !$ENV{PERCUDA_TEST_NEEDS_GPU} && run_process($percudac, 'devices')->{out} !~ /^$engine \s+ available/mx;

local %ENV = (
    %ENV,
    PERCUDA_ENGINE                 => $engine,
    PERCUDA_MPI                    => 'verbose',
    PERCUDA_ALWAYS_PARALLEL        => 1,
    PERCUDA_FALLBACK               => 0,
    PERCUDA_THREADS                => 2,
    OMPI_ALLOW_RUN_AS_ROOT         => 1,
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM => 1,
);

# The ranks talk through shared memory, and with mpirun over the loopback.
my @mpirun = (
    qw(mpirun -n 2 --oversubscribe --bind-to none --timeout 100),
    qw(--mca pml ob1 --mca osc sm --mca oob_tcp_if_include lo --mca btl), 'self,vader',
);

# The launches of a kernel, in order: the bytes that were sent, and the shares that rank 1 finished.
sub launches_of ($name, $run) {
    return map { /\A percuda: [ ] $name\w*: .* sent [ ] (\d+) .* [ ] (\d+) \z/x ? { sent => $1, served => $2 } : () }
      split /\n/x, $run->{err};
}

sub run_alike ($what, @command) {
    my ($alone, $shared) = (run_process(@command), run_process(@mpirun, @command));
    is $alone->{err},     q{},           "$what: without mpirun the variable does nothing";
    is $shared->{status}, 0,             "$what: it ends well" or diag $shared->{err};
    is $shared->{out},    $alone->{out}, "$what: two ranks print what one does";
    return $shared;
}

subtest 'results and first errors' => sub {
    my $run = run_alike('a script', $^X, "$RealBin/programs/results.pl");
    like $run->{out}, qr/^cell [ ] 1200 \n fail_late: .* cell [ ] 1300 [ ] is [ ] bad/mx, 'prints end at the first error';
    like $run->{out}, qr/^total: .* 1003 [ ] does [ ] not [ ] fit/mx, 'a total is judged as a whole';
    like $run->{out}, qr/^collide: .* race/mx,                        'a race between ranks is found';
    ok sum0(map { $_->{served} } launches_of($_, $run)), "rank 1 had shares of $_"
      for qw(escape ramp scatter tally walk powers fail_late);
};

subtest 'the other fronts' => sub {
    my $sample = "$RealBin/../../samples/mandelbrot.pl";
    my $run    = run_alike('percudac', $percudac, 'run', $sample, 'out:C=zeros:30x40x3', 'limit=50');
    ok sum0(map { $_->{served} } launches_of('mandelbrot', $run)), 'rank 1 had shares of its kernel';
    ok launches_of('saxpy', run_alike('a C program', $saxpy)),     'its kernel was shared';
    run_alike('a script with no kernel', $^X, '-MPerCUDA', '-E', 'say "once"');
};

subtest 'signals, children and changing data' => sub {
    my $run = run_process(@mpirun, $^X, "$RealBin/programs/process.pl");
    is $run->{out}, "first 100001\nagain 100003\nchanged 4\nalarm\nafter 6\nforked 8\nstarted\nlast 10\n", 'its output';
    is $run->{status}, 0, 'it ends well';
    my @sent = map { $_->{sent} } launches_of('scale', $run);
    is scalar @sent, 5, 'the leader shared each call that ended, and its child none';
    cmp_ok $sent[0], '>', 800_000, 'the table is sent';
    is_deeply [ @sent[ 1 .. 4 ] ], [ 0, 800_000, 0, 0 ], 'and again only when it has changed';
};

for my $victim (1, 0) {
    subtest "rank $victim is killed" => sub {
        my $folder = File::Temp->newdir;
        my @noting = ('sh', '-c', 'echo $$ >"$0/$OMPI_COMM_WORLD_RANK"; exec "$@"', $folder);
        my @job    = (@mpirun, @noting, $^X, "$RealBin/programs/process.pl", 'endless');
        open my $job, q{-|}, 'sh', '-c', 'exec "$@" 2>&1', 'sh', @job or die "cannot run mpirun: $!\n";
        my $output = q{};
        $output .= readline($job) // die "it ended early: $output\n" while $output !~ /^first/mx;
        my @ranks = map { 0 + slurp("$folder/$_") } 0, 1;
        sleep 0.2;    # So that it is most likely in the endless loop.
        kill 'KILL', $ranks[$victim];
        $output .= join q{}, readline $job;
        ok !close $job, 'the job fails';
        like $output, qr/rank [ ] $victim \b .* signal [ ] 9/x, 'the message names the rank';
        my $is_running = sub ($process) { (eval { slurp("/proc/$process/stat") } // q{}) =~ /[)] [ ] [^Z]/x };
        for (1 .. 500) { sleep 0.01 if $is_running->($ranks[ 1 - $victim ]) }
        ok !$is_running->($ranks[ 1 - $victim ]), 'the other rank ends too';
    };
}

subtest 'rank 0 leaves without a word' => sub {
    my $run = run_process(@mpirun, $^X, '-MPerCUDA', '-MPOSIX', '-e', 'POSIX::_exit(0)');
    like $run->{err}, qr/rank [ ] 0 \b .* exiting [ ] improperly/sx, 'mpirun ends the job';
};

subtest 'a wrong value' => sub {
    local @ENV{qw(PERCUDA_MPI PMI_RANK)} = ('yes', 0);
    my $run = run_process($percudac, '--version');
    like $run->{err}, qr/PERCUDA_MPI [ ] is [ ] 'yes', [ ] and [ ] must [ ] be/x, 'is named';
    is $run->{status}, 1, 'and ends the job';
};

done_testing;
