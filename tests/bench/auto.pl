#!/usr/bin/env perl

=head1 NAME

auto.pl - hold the engine auto against the better of cpu and gpu

=head1 SYNOPSIS

    tests/bench/auto.pl build/repeat_calls [WORKLOAD ...]

Times ten calls in a new process, with the start of CUDA, for each workload at three sizes. The kernels are in the
cache by then. It needs a GPU and an optimised build. The exit status is 1 if a target is missed.

=cut

use v5.36;

use FindBin    qw($RealBin);
use List::Util qw(min pairkeys);
use Pod::Usage qw(pod2usage);

use lib "$RealBin/lib";
use Bench qw(exit_status milliseconds output_of print_table verdict);

my $MOST_RATIO = 1.25;

# The arguments, and a small, a middling and a large N.
my @WORKLOADS = (
    'kernels/mandelbrot' => [ 'out:i=zeros:NxN limit=4096',                                 64,     256,   1024 ],
    'kernels/matmul'     => [ 'left:f=random:NxN right:f=random:NxN out:f=zeros:NxN n=N',   64,     1024,  4096 ],
    'kernels/saxpy'      => [ 'scale=0.5 u:f=random:N v:f=random:N',                        10_000, 2**22, 2**28 ],
    'kernels/stencil'    => [ 'in:f=random:NxN out:f=zeros:NxN',                            128,    2048,  8192 ],
    'kernels/transpose'  => [ 'in:f=random:NxN out:f=zeros:NxN',                            128,    2048,  8192 ],
    'loops/sum'          => [ 'v:f=random:N',                                               10_000, 2**22, 2**28 ],
    'loops/histogram'    => [ 'bytes:C=random:N',                                           10_000, 2**22, 2**28 ],
    'loops/binarise'     => [ 'rgb:C=random:NxNx3 out:C=zeros:NxN threshold=128',           128,    2048,  8192 ],
    'loops/steps'        => [ 'v:d=iota:N steps=N',                                         100,    2000,  10_000 ],
    'loops/relax'        => [ 'u:d=random:NxN v:d=zeros:NxN limit=10000 enough=0',          16,     128,   512 ],
    'loops/nbody'        => [ 'position:d=random:Nx3 mass:d=random:N',                      256,    4096,  32_768 ],
);
my %WORKLOADS = @WORKLOADS;

my $program = shift // pod2usage(2);
my @names   = @ARGV ? @ARGV : pairkeys @WORKLOADS;

sub run_calls ($name, $size, $engine) {
    my @arguments = split q{ }, $WORKLOADS{$name}[0] =~ s/N/$size/grx;
    return split q{ }, output_of($program, 'run', "$RealBin/$name.pl", '--engine', $engine, @arguments);
}

sub row_for ($name, $size) {
    my ($cpu, $gpu) = map { (run_calls($name, $size, $_))[0] } qw(cpu gpu);
    my ($auto, $engine) = run_calls($name, $size, 'auto');
    my $ratio = $auto / min($cpu, $gpu);
    return [
        $name, $size, (map { milliseconds($_) } $cpu, $gpu, $auto),
        $engine, sprintf('%.2f', $ratio), verdict("at most $MOST_RATIO", $ratio <= $MOST_RATIO)
    ];
}

STDOUT->autoflush;
my @rows;
for my $name (@names) {
    my (undef, @sizes) = @{ $WORKLOADS{$name} // pod2usage(2) };
    run_calls($name, $sizes[1], $_) for qw(cpu gpu);
    push @rows, map { row_for($name, $_) } @sizes;
}
print_table('Ten calls', [ qw(workload size cpu gpu auto), 'auto ends on', qw(ratio target) ], @rows);
exit exit_status();
