# test_one.pl ROUTE ENGINE,... PERCUDAC FILE: tests one kernel file, and reports in TAP.
use v5.26;
use warnings;

use FindBin qw($RealBin);
use Test::More;

use lib "$RealBin/lib";
use KernelTest::Case;
use KernelTest::Judge   qw(fault_in_error fault_in_results fault_in_verdicts);
use KernelTest::Process qw(run_process);

my ($route, $engines, $percudac, $file) = @ARGV;
my $case = KernelTest::Case->load($file);

sub run_in_perl {
    my (@arguments) = @_;
    state %runs;
    return $runs{"@arguments"} //= run_process($^X, "-I$RealBin/stand_in", "$RealBin/call_kernel.pl", $file, @arguments);
}

sub run_on_engine {
    my ($chosen, @arguments) = @_;
    local @ENV{qw(PERCUDA_ENGINE PERCUDA_FALLBACK)} = ($chosen, 0);
    return run_process($^X, "$RealBin/call_kernel.pl", $file, @arguments) if $route eq 'module';
    return run_process($percudac, 'run', $file, '--engine', $chosen, @arguments);
}

# Each of these returns what is wrong with one run, or nothing.

sub fault_in_reference {
    my ($reference) = @_;
    return "perl itself fails: $reference->{failure}\n$reference->{err}" if $reference->{failure};
    return if $case->reference ne 'perl';    # percudac sends what a kernel prints to standard error.
    return "perl itself warns: $reference->{err}" if $reference->{err} && !$case->may_fail;
    return;
}

sub fault_in_perl {
    my (undef, @arguments) = @_;
    my $reference = run_in_perl(@arguments);
    note $reference->{out}, $reference->{err};
    return $case->must_fail ? () : fault_in_reference($reference);
}

sub fault_on_engine {
    my ($engine, @arguments) = @_;
    my $run = run_on_engine($engine, @arguments);
    return fault_in_error($case, $run, $route) if $case->must_fail || $run->{failure} && $case->may_fail;
    return "$run->{failure}\n$run->{err}" if $run->{failure};
    my $reference = $case->reference eq 'perl' ? run_in_perl(@arguments) : run_on_engine($case->reference, @arguments);
    return fault_in_reference($reference) // fault_in_results($case, $run, $reference, \@arguments);
}

sub fault_in_explaining_ops {
    my (@arguments) = @_;
    my $run = run_process($^X, "$RealBin/call_kernel.pl", '--explain', $file, @arguments);
    return $run->{failure} ? "$run->{failure}\n$run->{err}" : fault_in_verdicts($case, $run);
}

sub fault_in_explaining {
    my (undef, @arguments) = @_;
    my $run = run_process($percudac, 'explain', $file, '--json', @arguments);
    return $run->{failure} ? "$run->{failure}\n$run->{err}" : fault_in_verdicts($case, $run);
}

# A file that expects an error may be refused already here.
sub fault_in_compiling {
    my (undef, @arguments) = @_;
    my $run = run_process($percudac, 'compile', $file, @arguments, qw(--emit cubin --arch sm_90));
    return fault_in_error($case, $run, $route) if $run->{failure} && ($case->must_fail || $case->may_fail);
    return "$run->{failure}\n$run->{err}"      if $run->{failure};
    return $run->{out} =~ /\A\x7FELF/x ? () : 'the output is not a cubin';
}

my %finder     = (reference => \&fault_in_perl, compile => \&fault_in_compiling, explain => \&fault_in_explaining);
my $find_fault = $finder{$route} // \&fault_on_engine;
my @engines    = grep { $route eq 'reference' || $case->is_meant_for($_) } $route eq 'compile' ? 'gpu' : split /,/x, $engines;
plan skip_all => 'meant for other engines' if !@engines;
plan skip_all => 'perl reports a syntax error before the module sees it'
  if $route eq 'module' && $case->must_fail && $case->error_pattern =~ /\A syntax [ ] error/x;
plan skip_all => 'a plain kernel has no cubin' if $route eq 'compile' && !$case->is_grid;
plan skip_all => 'no loop is marked' if $route eq 'explain' && !$case->loop_marks;

my @runs = $route eq 'compile' ? $case->runs_of_distinct_types : $case->runs;
for my $arguments ($route eq 'explain' ? $runs[0] : @runs) {
    for my $engine (@engines) {
        my $fault = $find_fault->($engine, $arguments->@*);
        ok(!defined $fault, substr "$file on $engine: @{$arguments}", 0, 200) or diag $fault;
    }
}
if ($route eq 'module' && $case->loop_marks) {
    my $fault = fault_in_explaining_ops($runs[0]->@*);
    ok(!defined $fault, "the loops of $file") or diag $fault;
}
done_testing;
