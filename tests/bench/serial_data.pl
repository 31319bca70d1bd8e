#!/usr/bin/env perl

=head1 NAME

serial_data.pl - hold serial plain kernels on hashes, strings and objects against perl

=head1 SYNOPSIS

    tests/bench/serial_data.pl [--subs anagrams,spring,...] [--runs 3] build

Prints a Markdown table. Give it the folder of an optimised build, with the Perl module in it. The exit status is 1 if
a target is missed.

The subs are in serial/. Every run is a process of its own, on one thread, and must give the same number. Compiling is
not timed. The cpu engine and perl take turns, and their fastest runs count.

=cut

use v5.36;

use FindBin      qw($RealBin);
use Getopt::Long qw(GetOptions);
use List::Util   qw(any min uniq);
use Pod::Usage   qw(pod2usage);

use lib "$RealBin/lib";
use Bench qw(exit_status milliseconds output_of print_table verdict);

# Each has its argument, and how many times as fast as perl it is to be.
my %CASE = (
    anagrams       => [ 300_000,   3 ],
    look_and_say   => [ 50,        3 ],
    sliding_puzzle => [ 200_000,   3 ],
    word_counts    => [ 1_000_000, 3 ],
    accounts       => [ 1_000_000, 30 ],
    julia_orbit    => [ 500_000,   30 ],
    spring         => [ 500_000,   30 ],
);

my %option = (subs => join(q{,}, sort keys %CASE), runs => 3);
pod2usage(2) if !GetOptions(\%option, qw(subs=s runs=i)) || @ARGV != 1 || $option{runs} < 1;
my @subs = split /,/x, $option{subs};
pod2usage(2) if any { !$CASE{$_} } @subs;

my $build = shift;
local @ENV{qw(PERCUDA_ENGINE PERCUDA_THREADS)} = ('cpu', 1);
my %LIBRARIES = (cpu => [ "-I$build/perl/blib/lib", "-I$build/perl/blib/arch" ], perl => ["-I$RealBin/../kernels/support/stand_in"]);

sub row_for ($sub) {
    my ($argument, $target) = $CASE{$sub}->@*;
    my (@results, %seconds);
    for my $who ((qw(cpu perl)) x $option{runs}) {
        my ($result, $seconds) = split q{ }, output_of($^X, $LIBRARIES{$who}->@*, "$RealBin/serial/measure.pl", $sub, $argument);
        push @results,            $result;
        push $seconds{$who}->@*, $seconds;
    }
    die "$sub: the runs give @results\n" if uniq(@results) > 1;
    my ($ours, $perls) = map { min $seconds{$_}->@* } qw(cpu perl);
    return [ $sub, milliseconds($ours), milliseconds($perls), sprintf('%.1f', $perls / $ours), verdict("at least $target", $perls / $ours >= $target) ];
}

print_table('Hashes, strings and objects', [qw(sub cpu perl times target)], map { row_for($_) } @subs);
exit exit_status();
