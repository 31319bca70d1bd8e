#!/usr/bin/env perl

=head1 NAME

cpu.pl - hold the cpu engine against plain C with OpenMP, against PDL, and against perl

=head1 SYNOPSIS

    tests/bench/cpu.pl [--kernels mandelbrot,matmul,...] [--side KERNEL=N ...] [--threads N]
                       [--only c,perl,scaling,compile] [--cc gcc] build/percudac

Prints Markdown tables. Give it an optimised build. The exit status is 1 if a target is missed.

Every array is N x N, and saxpy's have that many elements. The default sides are not powers of two, at which the C
would suffer from the cache. The cpu engine and the C get the same number of threads: by default, what nproc says.
Each program's answers are first checked against interp's. perl_calls.pl has the cost of a call from Perl.

=cut

use v5.36;

use File::Basename qw(dirname);
use File::Temp     ();
use FindBin        qw($RealBin);
use Getopt::Long   qw(GetOptions);
use List::Util     qw(any product);
use Pod::Usage     qw(pod2usage);

use lib "$RealBin/lib";
use Bench qw(bench_report cores exit_status interpreted median milliseconds output_of print_table verdict);

# `sides` are for native code, for PDL and for perl. The work grows as the side to the `power`.
my %KERNELS = (
    mandelbrot => {
        arguments => 'out:i=zeros:NxN limit=4096',
        sides     => { native => 1000, pdl => 150, perl => 40 },
        target    => 4,
    },
    matmul => {
        arguments => 'left:f=INPUT:NxN right:f=INPUT:NxN out:f=zeros:NxN n=N',
        sides     => { native => 1000, pdl => 500, perl => 120 },
        power     => 3,
        target    => 4,
    },
    saxpy => {
        arguments => 'scale=0.1 u:f=INPUT:CELLS v:f=INPUT:CELLS',
        sides     => { native => 6000, pdl => 3000, perl => 300 },
    },
    map {
        $_ => { arguments => 'in:f=INPUT:NxN out:f=zeros:NxN', sides => { native => 6000, pdl => 3000, perl => 300 } }
    } qw(stencil transpose),
);
my %TARGET       = (mean_speed_up => 2, scaling_per_core => 0.75, compile_seconds => 0.15);
my @C_FLAGS      = qw(-O3 -march=native -fopenmp -ffp-contract=off);
my $CHECKED_SIDE = 37;

my @PARTS = (c => \&c_part, perl => \&perl_part, scaling => \&scaling_part, compile => \&compile_part);
my %PARTS = @PARTS;

my %option = (kernels => join(q{,}, sort keys %KERNELS), only => join(q{,}, grep { !ref } @PARTS), cc => 'gcc');
pod2usage(2) if !GetOptions(\%option, qw(kernels=s side=i% threads=i only=s cc=s)) || @ARGV != 1;
my @kernels = split /,/x, $option{kernels};
my @parts   = split /,/x, $option{only};
pod2usage(2) if (any { !$KERNELS{$_} } @kernels, keys %{ $option{side} }) || any { !$PARTS{$_} } @parts;
$KERNELS{$_}{sides}{native} = $option{side}{$_} for keys %{ $option{side} };

my $percudac = shift;
my $threads  = $option{threads} // cores();
my $scratch  = File::Temp->newdir;
local @ENV{qw(PERCUDA_THREADS OMP_NUM_THREADS PERCUDA_CACHE)} = ($threads, $threads, '/dev/null');

sub file_of ($kernel)                  { return "$RealBin/kernels/$kernel.pl" }
sub side_of ($kernel, $who = 'native') { return $KERNELS{$kernel}{sides}{$who} }
sub ratio   ($value)                   { return sprintf $value < 100 ? '%.2f' : '%.0f', $value }

sub arguments_of ($kernel, $side, $input) {
    my %fields = (INPUT => $input, CELLS => $side**2, N => $side);
    return split q{ }, $KERNELS{$kernel}{arguments} =~ s/(INPUT|CELLS|N)/$fields{$1}/grx;
}

sub bench ($kernel, $engine, $side) {
    return bench_report($percudac, file_of($kernel), $engine, arguments_of($kernel, $side, 'random'))->{$engine};
}

sub cpu_report ($kernel) {
    state %reports;
    return $reports{$kernel} //= do {
        output_of($percudac, 'compare', file_of($kernel), '--engines', 'interp,cpu',
            arguments_of($kernel, $CHECKED_SIDE, 'iota'));
        bench($kernel, 'cpu', side_of($kernel));
    };
}

sub cpu_seconds ($kernel) { return cpu_report($kernel)->{run_seconds} }

# A baseline counts only if it computes what the Perl does.
sub time_baseline ($kernel, $side, $tolerance, @command) {
    my @want = interpreted($percudac, file_of($kernel), arguments_of($kernel, $CHECKED_SIDE, 'iota'));
    my @got  = split q{ }, output_of(@command, 'print', $kernel, $CHECKED_SIDE);
    $_ = unpack 'f', pack 'f', $_ for @want, @got;
    die "$command[-1] differs from $kernel.pl\n"
      if @got != @want || any { abs($got[$_] - $want[$_]) > $tolerance * abs $want[$_] } keys @want;
    return 0 + output_of(@command, 'time', $kernel, $side);
}

sub c_part () {
    output_of($option{cc}, @C_FLAGS, '-o', "$scratch/naive", "$RealBin/naive.c");
    my (@rows, @speed_ups);
    for my $kernel (@kernels) {
        my ($ours, $theirs) = (cpu_seconds($kernel), time_baseline($kernel, side_of($kernel), 0, "$scratch/naive"));
        my $target = $KERNELS{$kernel}{target} // 1;
        push @speed_ups, $theirs / $ours;
        push @rows, [
            $kernel, side_of($kernel), milliseconds($ours), milliseconds($theirs), ratio($speed_ups[-1]),
            verdict("at least $target", $speed_ups[-1] >= $target),
        ];
    }
    my $mean = product(@speed_ups)**(1 / @speed_ups);
    push @rows, [
        'geometric mean', (q{}) x 3, ratio($mean),
        verdict("at least $TARGET{mean_speed_up}", $mean >= $TARGET{mean_speed_up}),
    ];
    print_table("Against `$option{cc} @C_FLAGS`", [qw(kernel side cpu C speed-up target)], @rows);
    return;
}

# The side, the time scaled to the cpu engine's side, and the speed-up.
sub scaled_columns ($kernel, $side, $seconds) {
    $seconds *= (side_of($kernel) / $side)**($KERNELS{$kernel}{power} // 2);
    return $side, sprintf('%.3g s', $seconds), ratio($seconds / cpu_seconds($kernel));
}

sub perl_row ($kernel, $has_pdl) {
    my ($perl_side, $pdl_side) = map { side_of($kernel, $_) } qw(perl pdl);
    # Without their types the arrays are perl's own, and no store is checked.
    my @untyped = map { s/:\w=/=/rx } arguments_of($kernel, $perl_side, 'random');
    my $perl    = bench_report($percudac, file_of($kernel), 'perl', @untyped)->{perl}{run_seconds};
    my $pdl     = $has_pdl && time_baseline($kernel, $pdl_side, 1e-5, $^X, "$RealBin/with_pdl.pl");
    return [
        $kernel,
        milliseconds(cpu_seconds($kernel)),
        scaled_columns($kernel, $perl_side, $perl),
        $has_pdl ? scaled_columns($kernel, $pdl_side, $pdl) : (),
    ];
}

sub perl_part () {
    my $has_pdl = any { -e "$_/PDL/Lite.pm" } @INC;
    my @others  = ('perl', $has_pdl ? 'PDL' : ());
    print_table(
        'Against ' . join(' and ', @others),
        [ 'kernel', 'cpu', map { ("${_}'s side", "$_, scaled", 'speed-up') } @others ],
        map { perl_row($_, $has_pdl) } @kernels
    );
    say 'These ran at the smaller sides shown, and their times are scaled up by the number of cells (for matmul, of ',
      'products). perl has one thread; ', $has_pdl ? 'PDL chooses its own.' : 'PDL was left out: it is not installed.',
      "\n";
    return;
}

sub scaling_part () {
    my $all = cpu_seconds('mandelbrot');
    local $ENV{PERCUDA_THREADS} = 1;
    my $one    = bench('mandelbrot', 'cpu', side_of('mandelbrot'))->{run_seconds};
    my $target = $TARGET{scaling_per_core} * $threads;
    print_table(
        'How Mandelbrot scales',
        [ '1 thread', "$threads threads", 'speed-up', 'target' ],
        [ milliseconds($one), milliseconds($all), ratio($one / $all), verdict("at least $target", $one / $all >= $target) ]
    );
    return;
}

# Each sample is the first compile in its process, with no cache.
sub compile_row ($kernel) {
    my $with_loading = cpu_report($kernel)->{compile_seconds};
    local $ENV{LD_PRELOAD} = dirname($percudac) . '/libpercuda_llvm.so';
    die "there is no $ENV{LD_PRELOAD}: give the percudac of a build folder\n" if !-e $ENV{LD_PRELOAD};
    my $seconds = median(map { bench($kernel, 'cpu', $CHECKED_SIDE)->{compile_seconds} } 1 .. 3);
    return [
        $kernel, milliseconds($with_loading), milliseconds($seconds),
        verdict('under ' . milliseconds($TARGET{compile_seconds}), $seconds < $TARGET{compile_seconds}),
    ];
}

sub compile_part () {
    print_table(
        'The first compile in a process',
        [ 'kernel', 'with the loading of LLVM', 'once it is loaded', 'target' ],
        map { compile_row($_) } @kernels
    );
    return;
}

STDOUT->autoflush;
my ($processor) = output_of('lscpu') =~ /^Model[ ]name:\s*(.*)/mx;
say "$threads threads on ", $processor // 'an unnamed processor', "\n";
$PARTS{$_}->() for @parts;
exit exit_status();
