#!/usr/bin/env perl

=head1 NAME

loops.pl - hold plain Perl loops against CUB, Thrust, hand-written CUDA, Numba-CUDA, and C with OpenMP

=head1 SYNOPSIS

    tests/bench/loops.pl [--only cpu|gpu] [--workloads sum,relax,...] [--baselines PROGRAM] build/percudac

Prints Markdown tables. Give it an optimised build. The exit status is 1 if a target is missed. The GPU part needs
a GPU, Numba-CUDA and nvcc, and is left out where there is no GPU. C<--baselines> names F<loops/baselines.cu>,
compiled already.

A peer takes four words for each job: the workload, C<iota> or C<random> for its inputs, their side, and the number
of steps. It prints a line for each: the median seconds, and a checksum of the result, which counts the numbers
1 to 7 times by turns. Each peer's checksum for small inputs must be interp's.

=cut

use v5.36;

use File::Temp   ();
use FindBin      qw($RealBin);
use Getopt::Long qw(GetOptions);
use List::Util   qw(any pairkeys sum0);
use Pod::Usage   qw(pod2usage);

use lib "$RealBin/lib";
use Bench qw(bench_report cores exit_status flatten json_from milliseconds output_of print_table verdict);

my $SERIAL_LOOP = 'the serial loop, on one core';

# Each row has the arguments, the side and the steps at which it is checked, those at which it is timed, the baseline,
# and the most that PerCUDA may take on a GPU, as a multiple of that. The sums of thirds round at every step.
my @WORKLOADS = (
    sum           => [ 'v:f=FILL:N',        [ 301, 0 ], [ 2**28, 0 ], 'CUB',           4 ],
    sum_fast      => [ '--fast v:f=FILL:N', [ 301, 0 ], [ 2**28, 0 ], 'CUB',           1.1 ],
    sum_of_thirds => [ 'v:f=FILL:N mean=0 divisor=3', [ 301, 0 ], [ 2**28, 0 ], $SERIAL_LOOP, 0.1 ],
    sum_of_zero_mean => [ 'v:f=FILL:N mean=0.5 divisor=1', [ 301, 0 ], [ 2**28, 0 ], $SERIAL_LOOP, 0.1 ],
    sum_of_zero_mean_thirds => [ 'v:f=FILL:N mean=0.5 divisor=3', [ 301, 0 ], [ 2**28, 0 ], $SERIAL_LOOP, 1 ],
    histogram => [ 'bytes:C=FILL:N', [ 208, 0 ], [ 2**28, 0 ], 'by hand, in shared memory', 1.5 ],
    binarise  => [
        'rgb:C=FILL:NxNx3 out:C=zeros:NxN threshold=128', [ 8, 0 ], [ 8192, 0 ], 'by hand, fused, 16-byte loads', 1.5
    ],
    steps => [ 'v:d=FILL:N steps=STEPS', [ 300, 10 ], [ 10_000, 10_000 ], 'replay of a graph of launches', 1.5 ],
    relax => [
        'u:d=FILL:NxN v:d=OTHER:NxN limit=STEPS enough=0', [ 12, 20 ], [ 512, 10_000 ],
        'by hand, reading the change each round', 0.5
    ],
    nbody      => [ 'position:d=FILL:Nx3 mass:d=FILL:N', [ 41,  0 ], [ 32_768, 0 ], 'naive CUDA',          1.0 ],
    prefix_sum => [ 'v:d=FILL:N out:d=zeros:N',          [ 300, 0 ], [ 2**26,  0 ], 'Thrust', 4 ],
    prefix_sum_fast => [ '--fast v:d=FILL:N out:d=zeros:N', [ 300, 0 ], [ 2**26, 0 ], 'Thrust', 1.2 ],
    sort       => [ 'v:d=FILL:N',                        [ 300, 0 ], [ 2**26,  0 ], 'Thrust', 1.2 ],
    sort_in_place => [ 'v:d=FILL:N',                     [ 300, 0 ], [ 2**26,  0 ], 'Thrust', 1.2 ],
);
my %WORKLOADS = @WORKLOADS;
for my $row (values %WORKLOADS) {
    my %fields;
    @fields{qw(arguments checked timed baseline target)} = @$row;
    $row = \%fields;
}

my %option = (workloads => join q{,}, pairkeys @WORKLOADS);
pod2usage(2) if !GetOptions(\%option, qw(only=s workloads=s baselines=s)) || @ARGV != 1;
my @names = split /,/x, $option{workloads};
pod2usage(2) if ($option{only} // 'cpu') !~ /\A(?:cpu|gpu)\z/x || any { !$WORKLOADS{$_} } @names;
my $percudac = shift;
my $scratch  = File::Temp->newdir;

sub file_of ($name) { return "$RealBin/loops/" . $name =~ s/_fast\z//rx =~ s/\Asum_of_.*/scaled_sum/rx . '.pl' }
sub has_peers ($name) { return $WORKLOADS{$name}{baseline} ne $SERIAL_LOOP }

sub arguments_of ($name, $fill, $side, $steps) {
    my %fields = (FILL => $fill, OTHER => $fill eq 'iota' ? 'iota' : 'zeros', N => $side, STEPS => $steps);
    return split q{ }, $WORKLOADS{$name}{arguments} =~ s/(FILL|OTHER|STEPS|N)/$fields{$1}/grx;
}

sub job ($name, $size) { return ($name, $size eq 'checked' ? 'iota' : 'random', @{ $WORKLOADS{$name}{$size} }) }

# Of what the kernel returns, or else of the array that it writes.
sub checksum_on_interp ($name) {
    my $result  = json_from($percudac, 'run', file_of($name), '--engine', 'interp', arguments_of(job($name, 'checked')));
    my @numbers = flatten(delete $result->{return});
    @numbers = flatten(values %$result) if !@numbers;
    return sum0 map { ($_ % 7 + 1) * $numbers[$_] } keys @numbers;
}

# The seconds for each workload. A peer counts only if it computes what the Perl does. It has one form of each, for all of ours.
sub time_peer ($wanted, @command) {
    state %checksums;
    my @lines = split /\n/x, output_of(@command, map { s/_(?:in_place|fast)\z//rx } map { (job($_, 'checked'), job($_, 'timed')) } @$wanted);
    my %seconds;
    for my $name (@$wanted) {
        my $want = $checksums{$name} //= checksum_on_interp($name);
        my (undef, $got) = split q{ }, shift @lines;
        die "$command[-1] gives $got for $name, not $want\n" if abs($got - $want) > 1e-9 * abs $want;
        ($seconds{$name}) = split q{ }, shift @lines;
    }
    return %seconds;
}

sub our_seconds ($name, $engine, $file = file_of($name)) {
    return bench_report($percudac, $file, $engine, arguments_of(job($name, 'timed')))->{$engine}{run_seconds};
}

sub serial_copy_of ($name) {
    my $copy = File::Temp->new(SUFFIX => '.pl');
    print {$copy} output_of('cat', file_of($name)) =~ s/:Kernel/:Kernel(parallel => 0)/rx;
    close $copy or die "cannot write $copy: $!\n";
    return $copy;
}

sub time_serial_loops () {
    return map { $_ => our_seconds($_, 'cpu', serial_copy_of($_)) } grep { !has_peers($_) } @names;
}

sub compared ($ours, $theirs, $target) {
    my $ratio = $ours / $theirs;
    return (milliseconds($ours), milliseconds($theirs), sprintf('%.2f', $ratio), verdict("at most $target", $ratio <= $target));
}

sub gpu_part ($card) {
    my $program = $option{baselines} // "$scratch/baselines";
    output_of(qw(nvcc -O3 -std=c++17 -arch=native -o), $program, "$RealBin/loops/baselines.cu") if !$option{baselines};
    my %baseline = (time_peer([ grep { has_peers($_) } @names ], $program), time_serial_loops());
    my %numba = time_peer([ grep { has_peers($_) && $WORKLOADS{$_}{baseline} ne 'Thrust' } @names ], 'python3', "$RealBin/loops/with_numba.py");
    my @rows;
    for my $name (@names) {
        my ($kind, $target) = @{ $WORKLOADS{$name} }{qw(baseline target)};
        my $numba = $numba{$name} ? milliseconds($numba{$name}) : q{};
        push @rows, [ $name, $numba, $kind, compared(our_seconds($name, 'gpu'), $baseline{$name}, $target) ];
    }
    print_table("Plain loops on $card", [ 'workload', 'Numba-CUDA', 'the baseline', qw(PerCUDA baseline ratio target) ], @rows);
    return;
}

# qsort would take a quarter of a minute for each run at the full size.
sub cpu_part () {
    my $threads = cores();
    local @ENV{qw(PERCUDA_THREADS OMP_NUM_THREADS)} = ($threads, $threads);
    local $WORKLOADS{sort}{timed}          = [ 2**23, 0 ];
    local $WORKLOADS{sort_in_place}{timed} = [ 2**23, 0 ];
    output_of(qw(gcc -O3 -march=native -fopenmp -ffp-contract=off -o), "$scratch/openmp", "$RealBin/loops/openmp.c", '-lm');
    my %c = (time_peer([ grep { has_peers($_) } @names ], "$scratch/openmp"), time_serial_loops());
    print_table(
        "Plain loops on $threads cores",
        [ 'workload', 'side', 'PerCUDA', 'C with OpenMP', 'ratio', 'target' ],
        map { [ $_, $WORKLOADS{$_}{timed}[0], compared(our_seconds($_, 'cpu'), $c{$_}, 1) ] } @names
    );
    return;
}

STDOUT->autoflush;
my $only = $option{only} // q{};
if ($only ne 'cpu') {
    my $devices = output_of($percudac, 'devices');
    my ($obstacle) = $devices =~ /^gpu\s+not[ ]available:[ ](.*)/mx;
    die "the GPU part cannot run: $obstacle\n" if $obstacle && $only;
    $obstacle ? say "The GPU part was left out: $obstacle\n" : gpu_part($devices =~ /device[ ]0:[ ]([^,]+)/x);
}
cpu_part() if $only ne 'gpu';
exit exit_status();
