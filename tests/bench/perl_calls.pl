#!/usr/bin/env perl

=head1 NAME

perl_calls.pl - measure what the Perl module adds to a kernel

=head1 SYNOPSIS

    perl -Mblib=build/perl tests/bench/perl_calls.pl [--no-gpu] [--nvcc PATH]

Prints a Markdown table. Give it an optimised build. Without --no-gpu it needs a GPU and nvcc. The exit status is
1 if a target is missed.

=cut

use v5.36;

use File::Spec   ();
use File::Temp   ();
use FindBin      qw($RealBin);
use Getopt::Long qw(GetOptions);
use Pod::Usage   qw(pod2usage);

use lib "$RealBin/lib";
use Bench qw(median output_of seconds_for);
use PerCUDA;

my %TARGET = (launch_ratio => 1.5, cpu_call_us => 2, use_ms => 15, element_ns => 15);
my $SIDE   = 1024;

my %option = (gpu => 1, nvcc => 'nvcc');
pod2usage(2) if !GetOptions(\%option, qw(gpu! nvcc=s)) || @ARGV;

my $scratch = File::Temp->newdir;
my $missed  = 0;
local $ENV{PERCUDA_CACHE} = "$scratch/cache";
local $ENV{PERL5LIB}      = join q{:},
  map { File::Spec->rel2abs($_) } grep { -e "$_/PerCUDA.pm" || -d "$_/auto/PerCUDA" } @INC;

sub increment :Kernel(size => 'in') ($in, $out) { $out->[$x] = $in->[$x] + 1 }

# One cell, so that a call on a large array is nearly all conversion.
sub read_corner :Kernel(size => [1])  ($in, $out) { $out->[$x] = $in->[0][0] }
sub write_corner :Kernel(size => [1]) ($out)      { $out->[0][0] += 1 }

sub median_seconds ($work) {
    $work->();
    return median(map { seconds_for($work) } 1 .. 11);
}

sub row ($what, $measured, $target = q{}, $met = 1) {
    $missed++ if !$met;
    say "| $what | $measured | $target", ($met ? q{} : ' (missed)'), ' |';
    return;
}

sub trivial_call_seconds ($engine, $cells) {
    local $ENV{PERCUDA_ENGINE} = $engine;
    my ($in, $out) = map { PerCUDA::zeros([$cells], type => 'f') } 1 .. 2;
    my $calls = 5000;
    return median_seconds(sub { increment($in, $out) for 1 .. $calls }) / $calls;
}

sub measure_launch () {
    output_of($option{nvcc}, qw(-O2 -std=c++17 -arch=native -lcuda -o),
        "$scratch/bare_launch", "$RealBin/bare_launch.cu");
    my ($bare, $card) = split q{ }, output_of("$scratch/bare_launch"), 2;
    chomp $card;
    my $ours = trivial_call_seconds('gpu', 32);
    row("A bare driver launch and wait, $card", sprintf '%.2f µs', 1e6 * $bare);
    row(
        'A trivial call on typed arrays, gpu',
        sprintf('%.2f µs, %.2f x', 1e6 * $ours, $ours / $bare),
        "$TARGET{launch_ratio} x",
        $ours <= $TARGET{launch_ratio} * $bare
    );
    return;
}

sub measure_cpu_call () {
    my $each = 1e6 * trivial_call_seconds('cpu', 32);
    row('A trivial call on typed arrays, cpu', sprintf('%.2f µs', $each),
        "$TARGET{cpu_call_us} µs", $each < $TARGET{cpu_call_us});
    return;
}

sub measure_cache () {
    local $ENV{PERCUDA_ENGINE} = 'gpu';
    my $program = <<~'PERL';
        use v5.36;
        use PerCUDA;
        sub triple :Kernel(size => 'in') ($in, $out) { $out->[$x] = 3 * $in->[$x] }
        triple([1, 2], [])->[1] == 6 or die "wrong result\n";
        open my $maps, '<', '/proc/self/maps' or die "cannot read the maps: $!\n";
        print +(grep { /libnvrtc/ } <$maps>) ? 'NVRTC loaded' : 'NVRTC not loaded';
        PERL
    for my $cache ([ 'an empty', 'NVRTC loaded' ], [ 'a warm', 'NVRTC not loaded' ]) {
        my ($state, $expected, $found) = @$cache;
        my $seconds = seconds_for(sub { $found = output_of($^X, '-e', $program) });
        row(
            "A whole process with $state cache, gpu",
            sprintf('%.2f s, %s', $seconds, $found),
            $expected, $found eq $expected
        );
    }
    return;
}

sub measure_loading () {
    my $bare  = median_seconds(sub { output_of($^X, '-e', '1') });
    my $ours  = median_seconds(sub { output_of($^X, '-e', 'use PerCUDA') });
    my $added = 1e3 * ($ours - $bare);
    row(
        '`use PerCUDA` adds to the start of perl',
        sprintf('%.1f ms', $added),
        "$TARGET{use_ms} ms",
        $added < $TARGET{use_ms}
    );
    return;
}

sub conversion_row ($what, $seconds) {
    my $each = 1e9 * $seconds / $SIDE**2;
    return row($what, sprintf('%.1f ns an element', $each), "$TARGET{element_ns} ns",
        $each <= $TARGET{element_ns});
}

sub measure_conversion ($kind, $type, $offset) {
    local $ENV{PERCUDA_ENGINE} = 'interp';
    my $nested = [
        map {
            [ map { $_ + $offset } 1 .. $SIDE ]
        } 1 .. $SIDE
    ];
    my $typed = PerCUDA::array($nested, type => $type);
    my $in    = median_seconds(sub { read_corner($nested, []) });
    conversion_row("$SIDE x $SIDE $kind, from Perl arrays", $in);
    conversion_row("$SIDE x $SIDE $kind, back into them",
        median_seconds(sub { write_corner($nested) }) - $in);
    conversion_row("$SIDE x $SIDE $kind, into new ones", median_seconds(sub { $typed->to_perl }));
    return;
}

say "| What | Measured | Target |\n| --- | --- | --- |";
if ($option{gpu}) {
    measure_cache();
    measure_launch();
}
row('A call of one cell on typed arrays, interp', sprintf '%.2f µs', 1e6 * trivial_call_seconds('interp', 1));
measure_cpu_call();
measure_loading();
measure_conversion('integers',  'q', 0);
measure_conversion('fractions', 'd', 0.5);
exit($missed ? 1 : 0);
