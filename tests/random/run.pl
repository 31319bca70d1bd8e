#!/usr/bin/env perl
# Holds an engine against perl on random programs. docs/contributing/testing.md describes it.
use v5.36;

use FindBin      qw($RealBin);
use Getopt::Long qw(GetOptions);
use List::Util   qw(sum0);

use lib "$RealBin/lib";
use RandomTest::Generator;
use RandomTest::Nests;
use RandomTest::Oracle  qw(judge judge_by_interp);
use RandomTest::Outcome qw(outcome_in_perl);
use RandomTest::Tree    qw(shrink source_of);
use RandomTest::Witness ();
use RandomTest::Workers qw(for_each_task);

my $USAGE = <<'END';
usage: run.pl [--nests | --data] [--engine ENGINE] [--seed FIRST] [--count N] [--jobs N] [--seconds S] [--shrink N] [--verbose]
       run.pl [--nests | --data] --show --seed SEED
END
my $SECONDS_ALLOWED = 60;      # For one program. It is only there to end a hang.
my $LEAST_ANSWERED  = 0.75;    # A run in which fewer programs give an answer proves too little.

my %option = (engine => 'interp', seed => 1, count => 1000, jobs => 1, shrink => 5);
if (!GetOptions(\%option, qw(engine=s seed=i count=i jobs=i seconds=i shrink=i verbose show nests data)) || @ARGV) {
    print {*STDERR} $USAGE;
    exit 2;
}
my @rules     = $option{data}  ? "$RealBin/data.rules" : glob qq("$RealBin/rules/*.rules");
my $generator = $option{nests} ? RandomTest::Nests->new("$RealBin/textbook.nests") : RandomTest::Generator->new(@rules);

# All nests, and two other programs in three, run each loop in parallel that can be.
sub forces_parallel ($seed) { return $option{nests} || $seed % 3 ? 1 : 0 }

sub verdict_on ($tree, $seed) {
    local @ENV{qw(PERCUDA_ENGINE PERCUDA_ALWAYS_PARALLEL PERCUDA_CACHE PERCUDA_FALLBACK)} =
      ($option{engine}, forces_parallel($seed), '/dev/null', 0);
    alarm $SECONDS_ALLOWED;
    my @verdict = $option{nests} ? judge_by_interp($tree) : judge($tree);
    alarm 0;
    return @verdict;
}

sub in_own_process ($work) {
    my @results;
    for_each_task(1, [0], $work, sub ($task, @given) { @results = @given });
    return @results;
}

# Perl itself may run out of memory or time, or crash.
sub is_beyond_perl ($seed) {
    return 0 if $option{nests};
    my $tree = $generator->program($seed);
    my ($ending) =
      in_own_process(sub { outcome_in_perl(source_of($tree)); RandomTest::Witness::testimony($tree); 'done' });
    return $ending ne 'done';
}

# The same verdict, and the smallest program found that still earns it.
sub shrunk ($seed, $verdict, $detail) {
    my $tree        = $generator->program($seed);
    my $still_fails = sub {
        my $trial = sub { verdict_on($tree, $seed) };
        my ($now, $new_detail) = $verdict =~ /crash/x ? in_own_process($trial) : $trial->();
        $detail = $new_detail if $now eq $verdict;
        return $now eq $verdict;
    };
    shrink($generator, $tree, $still_fails);
    return $verdict, $detail, source_of($tree);
}

sub report_fault ($seed, $verdict, $detail, $source = q{}) {
    say "\nseed $seed, with PERCUDA_ALWAYS_PARALLEL=", forces_parallel($seed), ": $verdict\n", $detail // q{};
    print $source;
    return;
}

sub report_shrunk (@faults) {
    my @chosen = grep { defined } (grep { $_->[1] ne 'fault: a hang' } @faults)[ 0 .. $option{shrink} - 1 ];
    for_each_task(
        $option{jobs}, \@chosen,
        sub ($fault) { shrunk(@$fault) },
        sub ($fault, @smaller) { report_fault($fault->[0], @smaller) if @smaller == 3 }
    );
    return;
}

sub report_counts ($tally, $total) {
    say "$total programs on $option{engine}, from seed $option{seed}";
    for my $verdict (sort keys %$tally) {
        my $details = $tally->{$verdict};
        my $count   = sum0 values %$details;
        printf "%8d %5.1f%%  %s\n", $count, 100 * $count / $total, $verdict;
        printf "%8d           %s\n", $details->{$_}, $_ for grep { $option{verbose} && length } sort keys %$details;
    }
    return;
}

if ($option{show}) {
    print source_of($generator->program($option{seed}));
    exit 0;
}

STDOUT->autoflush(1);
my ($total, %tally, @faults) = (0);
local @SIG{qw(INT TERM)} = (sub { report_counts(\%tally, $total); exit 1 }) x 2;
for_each_task(
    $option{jobs},
    [ $option{seed} .. $option{seed} + $option{count} - 1 ],
    sub ($seed) { $option{seconds} && time > $^T + $option{seconds} ? () : verdict_on($generator->program($seed), $seed) },
    sub ($seed, $verdict = undef, $detail = undef) {
        return if !$verdict;
        $total++;
        ($verdict, $detail) = ('beyond perl itself', "seed $seed") if $verdict =~ /\A fault: [ ] a [ ] (?: crash | hang )/x && is_beyond_perl($seed);
        return $tally{$verdict}{ $detail // q{} }++ if $verdict !~ /\A fault/x;
        push @faults, [ $seed, $verdict, $detail ];
        report_fault($seed, $verdict, $detail);
        return $tally{$verdict}{q{}}++;
    }
);
report_counts(\%tally, $total);
report_shrunk(sort { $a->[0] <=> $b->[0] } @faults);

my $proves_little = $total >= 100 && ($tally{'the same answer'}{q{}} // 0) < $LEAST_ANSWERED * $total;
say 'too few programs gave an answer' if $proves_little;
exit(@faults || $proves_little ? 1 : 0);
