#!/usr/bin/env perl

=head1 NAME

bench.pl - hold percudac against hand-written CUDA, cuBLAS and Numba-CUDA, against perl, and against its compile-time targets

=head1 SYNOPSIS

    tests/bench/bench.pl [--only cpu|gpu] [--kernels FOLDER] [--nvcc PATH] [--chart FILE.svg] build/percudac

Prints Markdown tables. The CPU part runs anywhere; the GPU part needs a GPU, nvcc, cuBLAS and Numba-CUDA, and is
left out where there is no GPU. Give it an optimised build. The exit status is 1 if a target is missed.

=cut

use strict;
use warnings;
use feature 'say';

use File::Temp   ();
use FindBin      qw($RealBin);
use Getopt::Long qw(GetOptions);
use List::Util   qw(max);
use Pod::Usage   qw(pod2usage);

use lib "$RealBin/lib";
use Chart qw(write_chart);
use Bench qw(arguments_in bench_report exit_status interpreted json_from milliseconds output_of print_table verdict);

my @KERNELS          = qw(mandelbrot matmul saxpy stencil transpose);
my @FAST             = qw(--precision single --fast);
my @SMALL_MANDELBROT = qw(out:i=zeros:256x256 limit=256);
my %TARGET           = (interp_speed_up => 3, translate_seconds => 0.005, compile_seconds => 0.5);

# Each row may take at most `factor` times as long as its `reference`, or else as the naive CUDA.
my @CONTESTS = (
    { kernel => 'matmul',     factor => 1.35, reference => 'cublas', flags => \@FAST },
    { kernel => 'matmul',     factor => 0.3 },
    { kernel => 'saxpy',      factor => 1.05, reference => 'saxpy_wide' },
    { kernel => 'stencil',    factor => 1.15, reference => 'copy' },
    { kernel => 'transpose',  factor => 1.15, reference => 'copy' },
    { kernel => 'mandelbrot', factor => 0.95 },
);
my %TITLE = (cublas => 'cuBLAS', saxpy_wide => '16-byte loads', copy => 'a device copy');

# These run at the sizes on their "# odd:" lines, which are no multiple of anything.
my @OTHERS = qw(matmul distances min_plus matrix_by_vector stencil blur heat transpose);

my %option = (kernels => "$RealBin/kernels", nvcc => 'nvcc');
GetOptions(\%option, qw(only=s kernels=s nvcc=s chart=s)) or pod2usage(2);
pod2usage(2) if @ARGV != 1 || ($option{only} // 'cpu') !~ /\A(?:cpu|gpu)\z/x;
my $percudac = shift;

sub file_of {
    my ($kernel) = @_;
    return "$option{kernels}/$kernel.pl";
}

sub arguments_of {
    my ($kernel, $label) = @_;
    return arguments_in(file_of($kernel), $label);
}

sub bench {
    my ($kernel, $engines, @arguments) = @_;
    my $report = bench_report($percudac, file_of($kernel), $engines, @arguments);
    return { %{ $report->{translate} }, map { $_ => $report->{$_}{run_seconds} } split /,/x, $engines };
}

sub translation_row {
    my ($kernel) = @_;
    my ($first, $median) = @{ bench($kernel, 'interp', arguments_of($kernel, 'args')) }{qw(first_seconds median_seconds)};
    my $limit = $TARGET{translate_seconds};
    return [ $kernel, milliseconds($first), milliseconds($median),
        verdict('under ' . milliseconds($limit), max($first, $median) < $limit) ];
}

sub cpu_part {
    my $times    = bench('mandelbrot', 'interp,perl', @SMALL_MANDELBROT);
    my $speed_up = $times->{perl} / $times->{interp};
    print_table(
        'Mandelbrot on one core',
        [ 'arguments', 'perl', 'interp', 'speed-up', 'target' ],
        [
            "`@SMALL_MANDELBROT`",
            (map { milliseconds($_) } @{$times}{qw(perl interp)}),
            sprintf('%.1f', $speed_up),
            verdict("at least $TARGET{interp_speed_up}", $speed_up >= $TARGET{interp_speed_up}),
        ],
    );
    print_table(
        'From Perl text to CUDA text',
        [ 'kernel', 'first in a process', 'median', 'target' ],
        map { translation_row($_) } @KERNELS
    );
    return;
}

# A baseline counts only if it computes what the Perl does. With fused products, Mandelbrot's edge may move a little.
sub check_peer {
    my ($kernel, $name, @program) = @_;
    my @arguments = arguments_of($kernel, 'args');
    my @want      = interpreted($percudac, file_of($kernel), @arguments);
    my @got       = @{ json_from(@program, 'print', $name, @arguments) };
    my $wrong     = grep { abs($got[$_] - $want[$_]) > 1e-5 * max(1, abs $want[$_]) } keys @want;
    my $allowed   = $name eq 'mandelbrot' ? @want / 50 : 0;
    die "$name of $program[-1] differs from $kernel.pl in $wrong cells\n" if @got != @want || $wrong > $allowed;
    return;
}

sub time_peer {
    my ($kernel, $name, @program) = @_;
    check_peer($kernel, $name, @program) if $name ne 'copy';
    return json_from(@program, 'time', $name, arguments_of($kernel, 'bench'));
}

# Both runs start CUDA. Only the first finds the cache empty, so it alone loads NVRTC and compiles.
sub on_gpu {
    my ($kernel, $label, @flags) = @_;
    my $cache = File::Temp->newdir;
    local $ENV{PERCUDA_CACHE} = "$cache";
    my ($cold, $warm) =
      map { bench_report($percudac, file_of($kernel), 'gpu', @flags, arguments_of($kernel, $label))->{gpu} } 1, 2;
    return { %{$warm}, compile_seconds => $cold->{compile_seconds} - $warm->{compile_seconds} };
}

sub measure_contests {
    my ($by_hand) = @_;
    my (%naive, %numba);
    for my $contest (@CONTESTS) {
        my ($kernel, $reference) = @{$contest}{qw(kernel reference)};
        $contest->{name}  = $kernel . ($contest->{flags} ? ', single and fast' : q{});
        $contest->{naive} = $naive{$kernel} //= time_peer($kernel, $kernel, $by_hand);
        $contest->{numba} = $numba{$kernel} //= time_peer($kernel, $kernel, 'python3', "$RealBin/with_numba.py");
        $contest->{best}  = $reference && time_peer($kernel, $reference, $by_hand);
        $contest->{own}   = on_gpu($kernel, 'bench', @{ $contest->{flags} // [] });
    }
    return;
}

sub contest_row {
    my ($contest) = @_;
    my $rival = $contest->{best} ? $TITLE{ $contest->{reference} } : 'naive CUDA C';
    my $ratio = $contest->{own}{run_seconds} / ($contest->{best} // $contest->{naive})->{run_seconds};
    return [
        $contest->{name},
        (map { $_ ? milliseconds($_->{run_seconds}) : q{} } @{$contest}{qw(numba naive best own)}),
        sprintf('%.2f times %s', $ratio, $rival),
        verdict("at most $contest->{factor}", $ratio <= $contest->{factor}),
    ];
}

sub share_of_limit {
    my ($own) = @_;
    my ($memory, $arithmetic) = ($own->{memory_seconds}, $own->{arithmetic_seconds});
    return 'the data decide' if !defined $arithmetic;
    return sprintf '%.0f%% of %s', 100 * max($memory, $arithmetic) / $own->{run_seconds},
      $memory > $arithmetic ? 'memory' : 'arithmetic';
}

sub schedule_row {
    my ($name, $own) = @_;
    my $limit = $TARGET{compile_seconds};
    return [
        $name,
        milliseconds($own->{run_seconds}),
        share_of_limit($own),
        $own->{schedule},
        sprintf('%.0f ms', 1000 * $own->{compile_seconds}),
        verdict(sprintf('under %.0f ms', 1000 * $limit), $own->{compile_seconds} < $limit),
    ];
}

sub chart_group {
    my ($contest) = @_;
    my @bars = (
        [ 'Numba-CUDA',   $contest->{numba}{run_seconds} ],
        [ 'naive CUDA C', $contest->{naive}{run_seconds} ],
        [ 'PerCUDA',      $contest->{own}{run_seconds} ],
        $contest->{best} ? [ $TITLE{ $contest->{reference} }, $contest->{best}{run_seconds} ] : (),
    );
    return [ $contest->{name}, @bars ];
}

sub gpu_part {
    my $folder = File::Temp->newdir;
    output_of($option{nvcc}, qw(-O3 -std=c++17 -arch=native -lcublas -o), "$folder/by_hand", "$RealBin/handwritten.cu");
    measure_contests("$folder/by_hand");
    my $card = $CONTESTS[0]{naive}{card};
    print_table(
        "Grid kernels on $card",
        [ 'kernel', 'Numba-CUDA', 'naive CUDA C', 'reference', 'PerCUDA', 'ratio', 'target' ],
        map { contest_row($_) } @CONTESTS
    );
    write_chart($option{chart}, "Time on $card; shorter is better", 'PerCUDA', map { chart_group($_) } @CONTESTS)
      if $option{chart};

    my $header = [ 'kernel', 'time', q{of the card's limit}, 'schedule', 'first compile', 'target' ];
    print_table('Their schedules', $header, map { schedule_row(@{$_}{qw(name own)}) } @CONTESTS);
    return if $option{kernels} ne "$RealBin/kernels";
    print_table('Other kernels, at odd sizes', $header, map { schedule_row($_, on_gpu($_, 'odd')) } @OTHERS);
    return;
}

STDOUT->autoflush;
my $only = $option{only} // q{};
cpu_part() if $only ne 'gpu';
if ($only ne 'cpu') {
    my ($obstacle) = output_of($percudac, 'devices') =~ /^gpu\s+not[ ]available:[ ](.*)/mx;
    die "the GPU part cannot run: $obstacle\n" if $obstacle && $only;
    $obstacle ? say "The GPU part was left out: $obstacle" : gpu_part();
}
exit exit_status();
