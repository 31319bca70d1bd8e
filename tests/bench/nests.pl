#!/usr/bin/env perl

=head1 NAME

nests.pl - hold loop nests on the cpu and gpu engines against plain C and OpenMP

=head1 SYNOPSIS

    perl -Mblib=build/perl tests/bench/nests.pl [--only ludcmp,viterbi,...] [--engines cpu,gpu] [--small] [--cc gcc]

Prints a Markdown table. Give it the module of an optimised build. The exit status is 1 if a kernel fails or a result
is not serial C's. --small takes each file's tiny arguments, to check the results alone.

The kernels are in nests/, and nests/peers.c has the same loops in C. An engine's time is that of a whole second call,
on fresh arguments; for gpu they are on the card already. A kernel's last array is its result, and must have serial C's
bits, unless the file gives a tolerance for a library function.

=cut

use v5.36;

use File::Temp   ();
use FindBin      qw($RealBin);
use Getopt::Long qw(GetOptions);
use List::Util   qw(all any product zip);
use POSIX        ();
use Pod::Usage   qw(pod2usage);

use PerCUDA;

use lib "$RealBin/lib";
use Bench qw(arguments_in cores exit_status milliseconds output_of print_table seconds_for text_of verdict);

my %PEER_FLAGS = (C => [], OpenMP => ['-fopenmp']);
my @C_FLAGS    = qw(-O3 -march=native -ffp-contract=off);

my %option = (only => join(q{,}, map { m{(\w+)[.]pl \z}x } glob qq("$RealBin/nests/*.pl")), engines => 'cpu,gpu', cc => 'gcc');
pod2usage(2) if !GetOptions(\%option, qw(only=s engines=s small cc=s)) || @ARGV;
my @kernels = split /,/x, $option{only};
my @engines = split /,/x, $option{engines};
pod2usage(2) if any { !-f file_of($_) } @kernels;

my $size    = $option{small} ? 'args' : 'bench';
my $scratch = File::Temp->newdir;
local @ENV{qw(PERCUDA_CACHE OMP_NUM_THREADS)} = ("$scratch/cache", $ENV{PERCUDA_THREADS} // cores());

sub file_of ($kernel) { return "$RealBin/nests/$kernel.pl" }

sub arguments_of ($kernel, $label) {
    my @words = arguments_in(file_of($kernel), $label);
    return map { argument_for($words[$_], $_ + 1) } keys @words;
}

sub argument_for ($word, $seed) {
    my ($type, $filling, $shape) = $word =~ /:(\w)=(\w+):(.+)/x or return 0 + $word =~ s/.*=//rx;
    return PerCUDA->can($filling)->([ split /x/x, $shape ], type => $type, $filling eq 'random' ? (seed => $seed) : ());
}

# Each engine gets the file's sub in a package of its own.
sub sub_for ($kernel, $engine) {
    my $path   = file_of($kernel);
    my $text   = text_of($path) =~ s/:Kernel/:Kernel(engine => '$engine')/rx;
    my ($name) = $text =~ /(\w+) [ ] :Kernel/x;
    return eval qq{package On_$engine;\n#line 1 "$path on $engine"\n$text; \\&$name} // die "cannot load $path: $@\n";    ## no critic (ProhibitStringyEval)
}

# Runs the jobs in child processes, one to a core.
sub concurrently (@work) {
    my $running = 0;
    for my $job (@work) {
        wait if ++$running > cores();
        next if fork // die "cannot fork: $!\n";
        POSIX::_exit(eval { $job->(); 1 } ? 0 : 1);
    }
    1 while wait > 0;
    return;
}

sub building ($peer) {
    return sub { system $option{cc}, @C_FLAGS, $PEER_FLAGS{$peer}->@*, '-o', "$scratch/$peer", "$RealBin/nests/peers.c", '-lm' };
}

# A tiny call that takes every parallel loop fills the cache. If it fails, the timed call will say why.
sub compiling ($kernel, $engine) {
    return sub {
        local $ENV{PERCUDA_ALWAYS_PARALLEL} = 1;
        sub_for($kernel, $engine)->(arguments_of($kernel, 'args'));
    };
}

# These give the seconds and the bytes of the result.
sub run_peer ($kernel, $peer) {
    return split /\n/x, output_of("$scratch/$peer", $kernel, arguments_in(file_of($kernel), $size)), 2;
}

sub run_engine ($kernel, $engine, @arguments) {
    my $sub = sub_for($kernel, $engine);
    my ($seconds, $result);
    for (1 .. 2) {
        my @fresh = map { ref ? $_->copy : $_ } @arguments;
        $_->device_pointer(0) for grep { $engine eq 'gpu' && ref } @fresh;
        ($seconds, $result) = (seconds_for(sub { $sub->(@fresh) }), $fresh[-1]);
    }
    return $seconds, $result->to_packed;
}

sub is_near ($kernel, $got, $wanted) {
    my ($tolerance) = text_of(file_of($kernel)) =~ /^\#[ ]tolerance:[ ](\S+)/mx or return 0;
    return all { abs($_->[0] - $_->[1]) <= $tolerance * abs $_->[1] } zip map { [ unpack 'd*' ] } $got, $wanted;
}

# The seconds of each that ran, and what is to be said of the results.
sub measure ($kernel) {
    my (%seconds, @near, @wrong);
    ($seconds{C}, my $wanted) = run_peer($kernel, 'C');
    my @arguments = arguments_of($kernel, $size);
    for my $who ('OpenMP', @engines) {
        ($seconds{$who}, my $got) = eval { $PEER_FLAGS{$who} ? run_peer($kernel, $who) : run_engine($kernel, $who, @arguments) };
        print {*STDERR} "$kernel on $who: $@" if !defined $got;
        next if defined $got && $got eq $wanted;
        push @{ defined $got && is_near($kernel, $got, $wanted) ? \@near : \@wrong }, $who;
    }
    return { seconds => \%seconds, bits => @wrong ? verdict("@wrong", 0) : @near ? "near on @near" : 'the same' };
}

my @jobs = map { building($_) } keys %PEER_FLAGS;
for my $engine (@engines) {
    push @jobs, map { compiling($_, $engine) } @kernels;
}
concurrently(@jobs);
my %measured = map { $_ => measure($_) } @kernels;

my @timed  = (qw(C OpenMP), @engines);
my @ratios = map { ([ $_, 'C' ], [ $_, 'OpenMP' ]) } @engines;

# Nothing if either failed.
sub quotient ($kernel, $pair) {
    my ($ours, $theirs) = $measured{$kernel}{seconds}->@{@$pair};
    return $ours && $theirs ? $ours / $theirs : ();
}

# The geometric mean.
sub ratio_cell ($pair, @chosen) {
    my @quotients = map { quotient($_, $pair) } @chosen;
    return @quotients ? sprintf '%.3g', product(@quotients)**(1 / @quotients) : q{};
}

sub row_for ($kernel) {
    my @times = map { defined ? milliseconds($_) : 'failed' } $measured{$kernel}{seconds}->@{@timed};
    return [ $kernel, @times, (map { ratio_cell($_, $kernel) } @ratios), $measured{$kernel}{bits} ];
}

print_table(
    "Against `$option{cc} @C_FLAGS`, on $ENV{OMP_NUM_THREADS} threads",
    [ 'kernel', @timed, (map { join ' / ', @$_ } @ratios), "serial C's bits" ],
    (map { row_for($_) } @kernels),
    [ 'geometric mean', (q{}) x @timed, (map { ratio_cell($_, @kernels) } @ratios), q{} ]
);
exit exit_status();
