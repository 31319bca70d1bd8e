#!/usr/bin/env perl

=head1 NAME

stopping.pl - time how soon endless kernels stop, and what it costs that a kernel can be stopped

=head1 SYNOPSIS

    tests/bench/stopping.pl [--engines gpu,cpu,interp] build/percudac

Prints Markdown tables. Give it an optimised build, with the Perl module in PERL5LIB. The exit status is 1 if a target
is missed.

=cut

use v5.36;

use FindBin      qw($RealBin);
use Getopt::Long qw(GetOptions);
use List::Util   qw(max);
use Pod::Usage   qw(pod2usage);
use Time::HiRes  qw(alarm);

use lib "$RealBin/lib", "$RealBin/../perl/lib";
use Bench qw(arguments_in bench_report exit_status milliseconds print_table seconds_for verdict);
use Endless;

my %option = (engines => 'gpu,cpu,interp');
pod2usage(2) if !GetOptions(\%option, 'engines=s') || @ARGV != 1;
my $percudac = shift;
my @engines  = split /,/x, $option{engines};

# The first run compiles, which no signal cuts short.
sub seconds_to_stop ($name, $engine) {
    local $ENV{PERCUDA_ENGINE} = $engine;
    local $SIG{ALRM}           = sub { die "interrupted\n" };
    my $late;
    for my $allowed (0.05, 0.25) {
        alarm $allowed;
        $late = seconds_for(sub { eval { Endless::for_ever($name); 1 } and die "$name has ended\n" }) - $allowed;
        die "$name on $engine: $@\n" if $@ !~ /interrupted/x;
    }
    return $late;
}

sub latency_row ($name) {
    my @seconds = map { seconds_to_stop($name, $_) } @engines;
    return [ $name, (map { milliseconds($_) } @seconds), verdict('under 1 s', max(@seconds) < 1) ];
}

# Only a GPU has code of its own for calls that can be stopped, but a processor must read the clock.
sub cost_row ($path, $engine, @options) {
    my @arguments = (arguments_in("$RealBin/$path.pl", 'bench'), @options);
    my ($free, $stoppable) =
      map { bench_report($percudac, "$RealBin/$path.pl", $engine, @arguments, @$_)->{$engine}{run_seconds} } [], [qw(--timeout 100)];
    my $cost = 100 * ($stoppable / $free - 1);
    return [ "$path @options", milliseconds($free), milliseconds($stoppable), sprintf('%+.1f%%', $cost), verdict('under 3%', $cost < 3) ];
}

STDOUT->autoflush;
print_table('From the signal to the error', [ 'kernel', @engines, 'target' ], map { latency_row($_) } Endless::names());
if (grep { $_ eq 'gpu' } @engines) {
    print_table(
        'The cost of a timeout on gpu',
        [qw(kernel without with cost target)],
        (map { cost_row("kernels/$_", 'gpu') } qw(matmul saxpy stencil transpose mandelbrot)),
        (map { cost_row("kernels/$_", 'gpu', qw(--precision single --fast)) } qw(matmul mandelbrot)),
        (map { cost_row("loops/$_",   'gpu') } qw(sum histogram steps relax nbody))
    );
}
exit exit_status();
