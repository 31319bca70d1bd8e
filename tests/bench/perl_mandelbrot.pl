#!/usr/bin/env perl

=head1 NAME

perl_mandelbrot.pl - the table of the 2013 article: whole calls of Mandelbrot with nested Perl arrays

=head1 SYNOPSIS

    perl -Mblib=build/perl tests/bench/perl_mandelbrot.pl [--engines gpu,interp,perl] [--powers 0-12]
                                                          [--side 1024] [--jobs N]

Prints a Markdown table of seconds, with a row for each limit 2**POWER. Each figure is for a warm call, with the
conversion of the array both ways: the median of up to 11 calls, or one call if that takes a second.

Each figure has a process to itself. Those for interp and perl, which use one core, run N at a time; the default
is the number of cores. perl takes minutes at the top limits. The engines must agree on the picture.

=cut

use v5.36;

use Digest::MD5  qw(md5_hex);
use File::Temp   ();
use FindBin      qw($RealBin);
use Getopt::Long qw(GetOptions);
use List::Util   qw(sum0 uniq);
use Pod::Usage   qw(pod2usage);
use Storable     qw(retrieve store);
use Time::HiRes  qw(clock_gettime CLOCK_MONOTONIC);

use lib "$RealBin/lib";
use Bench qw(cores median);

my %USES_ONE_CORE = (interp => 1, perl => 1);

my %option = (engines => 'gpu,interp,perl', powers => '0-12', side => 1024);
pod2usage(2) if !GetOptions(\%option, qw(engines=s powers=s side=i jobs=i)) || @ARGV;
my @engines = split /,/x, $option{engines};
my @powers  = map { /\A (\d+) (?: - (\d+) )? \z/x ? $1 .. $2 // $1 : pod2usage(2) } split /,/x,
  $option{powers};
my $scratch = File::Temp->newdir;

do("$RealBin/kernels/mandelbrot.pl") // ($@ and die "$@\n");

sub blank_picture ($side) {
    return [ map { [ (0) x $side ] } 1 .. $side ];
}

sub measure ($engine, $power) {
    local $ENV{PERCUDA_ENGINE} = $engine;
    mandelbrot(blank_picture($USES_ONE_CORE{$engine} ? 2 : $option{side}), 1 << $power);
    my ($picture, @seconds);
    while (@seconds < 11 && sum0(@seconds) < 1) {
        $picture = blank_picture($option{side});
        my $start = clock_gettime(CLOCK_MONOTONIC);
        mandelbrot($picture, 1 << $power);
        push @seconds, clock_gettime(CLOCK_MONOTONIC) - $start;
    }
    return {
        seconds => median(@seconds),
        digest  => md5_hex(map { "@$_" } @$picture)
    };
}

sub await_one () {
    wait;
    die "a measurement failed\n" if $?;
    return;
}

sub measure_all ($jobs, @chosen) {
    my $running = 0;
    for my $power (sort { $b <=> $a } @powers) {
        for my $engine (@chosen) {
            $running < $jobs ? $running++ : await_one();
            next if fork // die "cannot fork: $!\n";
            store(measure($engine, $power), "$scratch/$engine-$power");
            exit;
        }
    }
    await_one() for 1 .. $running;
    return;
}

measure_all(1,                        grep { !$USES_ONE_CORE{$_} } @engines);
measure_all($option{jobs} // cores(), grep { $USES_ONE_CORE{$_} } @engines);

say '| Limit | ', join(' | ', map { "$_ (s)" } @engines), " |\n|", ' ---: |' x (1 + @engines);
for my $power (@powers) {
    my @cells = map { retrieve("$scratch/$_-$power") } @engines;
    die "the engines disagree at the limit 2^$power\n" if uniq(map { $_->{digest} } @cells) > 1;
    say "| 2^$power | ", join(' | ', map { sprintf '%.3g', $_->{seconds} } @cells), ' |';
}
