# 70,000 calls, failing ones among them, must not grow the process or what it holds on the GPU.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(engine);

use PerCUDA;

use POSIX ();

plan skip_all => 'needs /proc' if !-r '/proc/self/statm';

sub resident_bytes () {
    open my $file, '<', '/proc/self/statm' or die "cannot read statm: $!\n";
    my (undef, $pages) = split q{ }, readline $file;
    close $file;
    return $pages * POSIX::sysconf(POSIX::_SC_PAGESIZE());
}

sub device_mebibytes () {
    open my $pipe, q{-|}, qw(nvidia-smi --id=0 --query-gpu=memory.used), '--format=csv,noheader,nounits'
      or die "cannot run nvidia-smi: $!\n";
    my $used = readline $pipe;
    close $pipe or die "nvidia-smi failed\n";
    return 0 + $used;
}

my @offsets = (1, 2);
sub invert :Kernel(size => 'in') ($in, $out) { $out->[$x] = 1 / $in->[$x] + $offsets[$x] }

sub closure ($value) {
    return sub :Kernel(size => [2]) ($out) { $out->[$x] = $value };
}

sub regroup :Kernel ($record, $by) {
    push @{ $record->{list} }, 1 / $by;
    return ($record, { name => $record->{name}, rows => [ [$by], [] ] });
}

# The typed results are large enough that one lost in each round would show on the GPU.
my $typed = PerCUDA::array([ 1, 2 ]);
my @calls = (
    sub { invert($typed,       PerCUDA::zeros([ engine() eq 'gpu' ? 4096 : 2 ])) },
    sub { invert($typed,       $typed->copy)->to_perl },
    sub { invert([ 1, '2.5' ], []) },
    sub { invert([ 4, 8 ],     [ undef, 0 ]) },
    sub { closure(3)->([]) },
    sub { my @results = regroup({ name => 'one', list => [ 1, undef ] }, 2) },
    sub { regroup({ name => 'one', list => [] }, 0) },
    sub { regroup({ name => 'one', list => [ [1], \&regroup ] }, 1) },
    sub { scalar regroup({ name => 'one', list => [0.5] }, 2) },
    sub { invert([ 1, 0 ],      PerCUDA::zeros([ engine() eq 'gpu' ? 4096 : 2 ])) },
    sub { invert([ 1, 'word' ], []) },
    sub { invert([ 1, [2] ],    []) },
    sub { invert($typed) },
    sub { invert([ 1, undef ], []) },
);

sub failures_in ($rounds) {
    my $failures = 0;
    for (1 .. $rounds) {
        eval { $_->(); 1 } or $failures++ for @calls;
    }
    return $failures;
}

failures_in(500);
my ($host, $device) = (resident_bytes(), engine() eq 'gpu' && device_mebibytes());
is failures_in(5000), 35_000, 'half of the calls fail';

# The smallest block that malloc gives, lost once a round, would come to 160,000 bytes.
cmp_ok resident_bytes() - $host, '<', 100_000, 'host memory does not grow';

SKIP: {
    skip 'needs PERCUDA_ENGINE=gpu', 1 if engine() ne 'gpu';
    cmp_ok device_mebibytes() - $device, '<', 16, 'nor does device memory';
}

done_testing;
