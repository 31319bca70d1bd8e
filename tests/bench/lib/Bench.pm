package Bench;

# What the benchmark scripts share: running programs, timing, and tables with targets.

use v5.36;

use Exporter    qw(import);
use JSON::PP    qw(decode_json);
use Time::HiRes qw(clock_gettime CLOCK_MONOTONIC);

our @EXPORT_OK = qw(
  output_of json_from text_of arguments_in bench_report interpreted flatten cores
  seconds_for median milliseconds verdict exit_status print_table
);

# A kernel that is not compiled must fail, and not be timed in perl.
$ENV{PERCUDA_FALLBACK} = 0;    ## no critic (RequireLocalizedPunctuationVars)

my $missed = 0;

sub output_of (@command) {
    open my $pipe, q{-|}, @command or die "cannot run $command[0]: $!\n";
    my $output = do { local $/ = undef; readline $pipe };
    close $pipe or die "this failed: @command\n";
    return $output;
}

sub json_from (@command) { return decode_json(output_of(@command)) }

sub text_of ($path) {
    open my $file, '<', $path or die "cannot read $path: $!\n";
    my $text = do { local $/ = undef; readline $file };
    close $file or die "cannot read $path: $!\n";
    return $text;
}

# The arguments on a kernel file's "# args:" or "# bench:" line.
sub arguments_in ($path, $label) {
    my ($line) = text_of($path) =~ /^\#[ ]$label:(.*)/mx;
    return split q{ }, $line // die "$path has no '# $label:' line\n";
}

# What `percudac bench` reports: a member for each engine, and `translate`.
sub bench_report ($percudac, $path, $engines, @arguments) {
    my $report = json_from($percudac, 'bench', $path, '--json', '--engines', $engines, @arguments);
    die "$path: $_->{engine} was left out: $_->{reason}\n" for @{ $report->{left_out} };
    return { translate => $report->{translate}, map { $_->{engine} => $_ } @{ $report->{engines} } };
}

sub flatten (@values) {
    return map { ref ? flatten(@$_) : $_ } @values;
}

# The elements of the array that a kernel writes, on interp.
sub interpreted ($percudac, $path, @arguments) {
    return flatten(values %{ json_from($percudac, 'run', $path, '--engine', 'interp', @arguments) });
}

sub cores () { return 0 + output_of('nproc') }

sub seconds_for ($work) {
    my $start = clock_gettime(CLOCK_MONOTONIC);
    my $kept  = $work->();                        # Freeing the result is not part of the work.
    return clock_gettime(CLOCK_MONOTONIC) - $start;
}

sub median (@values) {
    return (sort { $a <=> $b } @values)[ @values / 2 ];
}

sub milliseconds ($seconds) { return sprintf '%.3f ms', 1000 * $seconds }

sub verdict ($target, $met) {
    $missed++ if !$met;
    return "$target: " . ($met ? 'met' : '**missed**');
}

sub exit_status () { return $missed ? 1 : 0 }

sub print_table ($title, $header, @rows) {
    say "### $title\n";
    say '| ', join(' | ', @$_), ' |' for $header, [ ('---') x @$header ], @rows;
    say q{};
    return;
}

1;
