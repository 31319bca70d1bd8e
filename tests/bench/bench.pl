#!/usr/bin/env perl

=head1 NAME

bench.pl - hold percudac against hand-written CUDA, against perl, and against its compile-time target

=head1 SYNOPSIS

    tests/bench/bench.pl [--only cpu|gpu] [--kernels FOLDER] [--nvcc PATH] build/percudac

Prints Markdown tables. The CPU part runs anywhere; the GPU part needs a GPU and nvcc, and is left out where
there is no GPU. Give it an optimised build. The exit status is 1 if a target is missed.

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
use Bench qw(arguments_in bench_report exit_status interpreted json_from milliseconds output_of print_table verdict);

my @KERNELS          = qw(mandelbrot matmul saxpy stencil transpose);
my @FAST             = qw(--precision single --fast);
my @SMALL_MANDELBROT = qw(out:i=zeros:256x256 limit=256);
my %TARGET           = (gpu_ratio => 1.1, interp_speed_up => 3, translate_seconds => 0.005);

my %option = (kernels => "$RealBin/kernels", nvcc => 'nvcc');
GetOptions(\%option, qw(only=s kernels=s nvcc=s)) or pod2usage(2);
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

sub build_handwritten {
    my ($program, @flags) = @_;
    output_of($option{nvcc}, qw(-O3 -std=c++17 -arch=native), @flags, '-o', $program, "$RealBin/handwritten.cu");
    return $program;
}

# A baseline counts only if it computes what the Perl does. In floats, Mandelbrot's edge may move a little.
sub check_handwritten {
    my ($kernel, $program, $name) = @_;
    my @arguments = arguments_of($kernel, 'args');
    my @want      = interpreted($percudac, file_of($kernel), @arguments);
    my @got       = @{ json_from($program, 'print', $name, @arguments) };
    my $wrong     = grep { abs($got[$_] - $want[$_]) > 1e-5 * max(1, abs $want[$_]) } keys @want;
    my $allowed   = $name eq 'mandelbrot' ? @want / 50 : 0;
    die "the hand-written $name differs from $kernel.pl in $wrong cells\n" if @got != @want || $wrong > $allowed;
    return;
}

sub time_handwritten {
    my ($kernel, $program, $name) = @_;
    check_handwritten($kernel, $program, $name);
    return json_from($program, 'time', $name, arguments_of($kernel, 'bench'));
}

sub gpu_row {
    my ($kernel, $by_hand, $kind, $has_target, @flags) = @_;
    my $seconds = bench($kernel, 'gpu', @flags, arguments_of($kernel, 'bench'))->{gpu};
    my $ratio   = $seconds / $by_hand->{run_seconds};
    return [
        $kernel, milliseconds($seconds), milliseconds($by_hand->{run_seconds}),
        "$kind, blocks of $by_hand->{block}",
        sprintf('%.3f', $ratio),
        $has_target ? verdict("at most $TARGET{gpu_ratio}", $ratio <= $TARGET{gpu_ratio}) : 'none',
    ];
}

sub gpu_part {
    my $folder  = File::Temp->newdir;
    my $fused   = build_handwritten("$folder/fused");
    my $unfused = build_handwritten("$folder/unfused", '-fmad=false');

    my (@fast, @exact, $card);
    for my $kernel (@KERNELS) {
        my $float = time_handwritten($kernel, $fused, $kernel);
        $card = $float->{card};
        push @fast, gpu_row($kernel, $float, 'float', 1, @FAST);
        if ($kernel eq 'mandelbrot') {
            my $double = time_handwritten($kernel, $unfused, 'mandelbrot_double');
            push @exact, gpu_row($kernel, $double, 'double, no fused multiply-add', 1);
        }
        else {
            push @exact, gpu_row($kernel, $float, 'float', 0);
        }
    }
    my $header = [ 'kernel', 'PerCUDA', 'by hand', 'the hand-written kernel', 'ratio', 'target' ];
    print_table("`@FAST` on $card",                  $header, @fast);
    print_table("The default, exact mode on $card", $header, @exact);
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
