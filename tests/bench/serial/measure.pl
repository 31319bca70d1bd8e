# measure.pl NAME ARG...: calls one sub of this folder with whichever PerCUDA is first in @INC.
# Prints its result, its seconds, the bytes by which the call raised the peak memory, and the process's peak.
use v5.36;

use FindBin     qw($RealBin);
use Time::HiRes qw(clock_gettime CLOCK_MONOTONIC);

sub peak_bytes () {
    open my $status, '<', '/proc/self/status' or die "cannot read the process's status: $!\n";
    my ($kilobytes) = map { /\AVmHWM: \s* (\d+)/x } readline $status;
    close $status;
    return 1024 * $kilobytes;
}

sub forget_peak () {
    open my $control, '>', '/proc/self/clear_refs' or die "cannot reset the peak memory: $!\n";
    print {$control} 5;
    close $control or die "cannot reset the peak memory: $!\n";
    return;
}

my ($name, @words) = @ARGV;
do "$RealBin/$name.pl";
my $sub       = main->can($name) or die "cannot load $name: $@\n";
my @arguments = map { /\A \d+ \z/x ? 0 + $_ : $_ } @words;

# A small call with the same types does the compiling.
$sub->(map { /\A \d+ \z/x ? 4 : 'word' } @words);
my $while_compiling = peak_bytes();
forget_peak();

my $before  = peak_bytes();
my $start   = clock_gettime(CLOCK_MONOTONIC);
my $result  = $sub->(@arguments);
my $seconds = clock_gettime(CLOCK_MONOTONIC) - $start;
my $after   = peak_bytes();
printf "%.17g %g %d %d\n", $result, $seconds, $after - $before, $after > $while_compiling ? $after : $while_compiling;
