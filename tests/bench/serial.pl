#!/usr/bin/env perl

=head1 NAME

serial.pl - hold serial plain kernels on the cpu engine against perl and against plain C

=head1 SYNOPSIS

    tests/bench/serial.pl [--subs edit_distance,sieve,...] [--no-perl] [--runs 5] [--cc gcc] build

Prints Markdown tables. Give it the folder of an optimised build, with the Perl module in it. The exit status is 1 if
a target is missed. --no-perl saves the minute that perl takes.

The subs are in serial/, and serial/plain.c has the same steps in C. Every run is a process of its own, on one thread,
and must give the same number. Compiling is not timed. The cpu engine and the C take turns, and their fastest runs
count; perl runs once. A call's memory is how far it raises the process's resident peak, so that leaves out the
compiler, which the last columns include.

=cut

use v5.36;

use File::Temp   ();
use FindBin      qw($RealBin);
use Getopt::Long qw(GetOptions);
use List::Util   qw(any product);
use Pod::Usage   qw(pod2usage);

use lib "$RealBin/lib";
use Bench qw(exit_status milliseconds output_of print_table verdict);

sub random_letters ($count) {
    return join q{}, map { chr(ord('a') + rand 26) } 1 .. $count;
}

srand 1;
my %ARGUMENTS = (
    edit_distance  => [ random_letters(5000), random_letters(5000) ],
    orbits         => [200_000],
    pancakes       => [9],
    queens         => [11],
    shortest_paths => [100_000],
    sieve          => [5_000_000],
);
my %TARGET  = (mean_speed_up => 30, times_c => 2);
my @C_FLAGS = qw(-O2 -ffp-contract=off);

# The kernel counts resident pages in batches, so smaller differences mean nothing.
my $MEMORY_RESOLUTION = 256 * 1024;

my %option = (subs => join(q{,}, sort keys %ARGUMENTS), perl => 1, runs => 5, cc => 'gcc');
pod2usage(2) if !GetOptions(\%option, qw(subs=s perl! runs=i cc=s)) || @ARGV != 1 || $option{runs} < 1;
my @subs = split /,/x, $option{subs};
pod2usage(2) if any { !$ARGUMENTS{$_} } @subs;

my $build   = shift;
my $scratch = File::Temp->newdir;
local @ENV{qw(PERCUDA_ENGINE PERCUDA_THREADS)} = ('cpu', 1);

my %COMMAND = (
    c    => ["$scratch/plain"],
    cpu  => [ $^X, "-I$build/perl/blib/lib", "-I$build/perl/blib/arch", "$RealBin/serial/measure.pl" ],
    perl => [ $^X, "-I$RealBin/../kernels/support/stand_in", "$RealBin/serial/measure.pl" ],
);

sub run_once ($who, $sub) {
    my %run = (who => $who);
    @run{qw(result seconds call_bytes process_bytes)} = split q{ },
      output_of($COMMAND{$who}->@*, $sub, $ARGUMENTS{$sub}->@*);
    return \%run;
}

# The fastest run of each.
sub measure ($sub) {
    my @runs = map { run_once($_, $sub) } (qw(c cpu)) x $option{runs}, $option{perl} ? 'perl' : ();
    die "$sub: $_->{who} gives $_->{result}, but C gives $runs[0]{result}\n"
      for grep { $_->{result} != $runs[0]{result} } @runs;
    return { map { $_->{who} => $_ } sort { $b->{seconds} <=> $a->{seconds} } @runs };
}

output_of($option{cc}, @C_FLAGS, '-o', "$scratch/plain", "$RealBin/serial/plain.c", '-lm');
my %runs = map { $_ => measure($_) } @subs;

sub seconds   ($sub, $who) { return $runs{$sub}{$who}{seconds} }
sub speed_up  ($sub)       { return seconds($sub, 'perl') / seconds($sub, 'cpu') }
sub megabytes ($bytes)     { return sprintf '%.1f MB', $bytes / 1e6 }

sub c_row ($sub) {
    my $ratio = seconds($sub, 'cpu') / seconds($sub, 'c');
    return [
        $sub, (map { milliseconds(seconds($sub, $_)) } qw(cpu c)),
        sprintf('%.2f', $ratio), verdict("at most $TARGET{times_c}", $ratio <= $TARGET{times_c}),
    ];
}

sub memory_row ($sub) {
    my ($ours, $perls) = $runs{$sub}->@{qw(cpu perl)};
    return [
        $sub, (map { megabytes($_->{call_bytes}) } $ours, $perls),
        verdict('at most perl', $ours->{call_bytes} <= $perls->{call_bytes} + $MEMORY_RESOLUTION),
        map { megabytes($_->{process_bytes}) } $ours, $perls,
    ];
}

print_table("Against `$option{cc} @C_FLAGS`", [qw(sub cpu C ratio target)], map { c_row($_) } @subs);
if ($option{perl}) {
    my $mean = product(map { speed_up($_) } @subs)**(1 / @subs);
    my $goal = verdict("at least $TARGET{mean_speed_up}", $mean >= $TARGET{mean_speed_up});
    print_table(
        'Against perl',
        [qw(sub perl speed-up target)],
        (map { [ $_, milliseconds(seconds($_, 'perl')), sprintf('%.0f', speed_up($_)), q{} ] } @subs),
        [ 'geometric mean', q{}, sprintf('%.0f', $mean), $goal ]
    );
    print_table(
        'Peak memory',
        [ 'sub', 'call on cpu', 'call in perl', 'target', 'process with cpu', 'process in perl' ],
        map { memory_row($_) } @subs
    );
}
exit exit_status();
