#!/usr/bin/env perl
# In-place code beside plain perl, as Markdown tables: calls of marked subs, whole programs under PerCUDA::Auto, and
# modules with every loop hot. Each figure is the best of three. Other programs to time may be named.

use v5.36;

use FindBin;
use List::Util  qw(min product sum);
use Time::HiRes qw(clock_gettime CLOCK_MONOTONIC);

use PerCUDA;

delete @ENV{qw(PERCUDA_ENGINE PERCUDA_FALLBACK)};

sub seconds ($work) {
    my @times;
    for (0 .. 3) {
        my $start = clock_gettime(CLOCK_MONOTONIC);
        $work->();
        push @times, clock_gettime(CLOCK_MONOTONIC) - $start;
    }
    return min @times[ 1 .. 3 ];
}

sub heading ($name, $unit) { return say "\n| $name | perl, $unit | PerCUDA, $unit | times as fast |\n| --- | --- | --- | --- |" }

sub row ($name, $plain, $ours, $scale) {
    printf "| %s | %.3g | %.3g | %.2f |\n", $name, $plain * $scale, $ours * $scale, $plain / $ours;
    return $plain / $ours;
}

sub compare_calls ($name, $text, $calls, $loop) {
    my @subs = map { eval "return sub $_ $text" // die "$@\n" } q{}, ':Kernel';    ## no critic (ProhibitStringyEval)
    die "$name: the results differ\n" if $loop->($subs[0]) ne $loop->($subs[1]);
    return row($name, (map { timed_loop($loop, $_) } @subs), 1e6 / $calls);
}

sub timed_loop ($loop, $code) {
    return seconds(sub { $loop->($code) });
}

## no critic (RequireInterpolationOfMetachars): the strings are Perl code
sub calls () {
    heading('a call from a Perl loop', 'us');
    my @sorted = map { 3 * $_ } 1 .. 1e6;
    my $search = '($v, $wanted) { my ($low, $high) = (0, scalar @$v); while ($low < $high) { my $middle = ($low + $high) >> 1;'
      . ' if ($v->[$middle] < $wanted) { $low = $middle + 1 } else { $high = $middle } } $low }';
    for my $order ([ 'in order', 15 ], [ 'at random', 1_854_103 ]) {
        my @wanted = map { $_ * $order->[1] % 3e6 } 1 .. 2e5;
        compare_calls("binary search in a million, $order->[0]", $search, 2e5,
            sub ($code) { my $sum = 0; $sum += $code->(\@sorted, $_) for @wanted; $sum });
    }
    compare_calls('`$p * $q + 1`', '($p, $q) { $p * $q + 1 }', 2e6, sub ($code) { my $sum = 0; $sum += $code->($_, 0.5) for 1 .. 2e6; $sum });

    my @rows = map { { id => $_, name => "n$_", price => $_ + 0.25, count => $_ % 7, note => 'x' x 20 } } 1 .. 1e6;
    compare_calls('a million records, with `for`', '($rows) { my $sum = 0; $sum += $_->{price} * $_->{count} for @$rows; $sum }',
        1, sub ($code) { $code->(\@rows) });
    compare_calls('a million records, with `map`', '($rows) { sum map { $_->{price} * $_->{count} } @$rows }',
        1, sub ($code) { $code->(\@rows) });
    return;
}

sub output_of (@arguments) {
    open my $pipe, q{-|}, $^X, (map { "-I$_" } @INC), @arguments or die "cannot run perl: $!\n";
    my $output = do { local $/ = undef; readline $pipe };
    close $pipe or die "@arguments failed\n";
    return $output;
}

sub compare_programs ($name, @arguments) {
    my ($expected, $got);
    my $plain = seconds(sub { $expected = output_of(@arguments) });
    my $ours  = seconds(sub { $got      = output_of('-MPerCUDA::Auto', @arguments) });
    die "$name: the outputs differ\n" if $got ne $expected;
    return row($name, $plain, $ours, 1);
}

calls();

heading('program', 's');
my @ratios = map { compare_programs(s{.*/}{}rx, $_) } glob("$FindBin::Bin/strangers/*.pl"), @ARGV;
printf "| geometric mean | | | %.2f |\n", product(@ratios)**(1 / @ratios);
compare_programs('only matches and output', "$FindBin::Bin/only_matches.pl");

heading('module', 's');
local $ENV{PERCUDA_ALWAYS_HOT} = 1;
compare_programs($_, "$FindBin::Bin/../perl/in_place/modules.pl", 20, $_)
  for qw(Math::BigInt::Calc Math::BigFloat Math::Complex JSON::PP Text::Wrap Text::Balanced Pod::Simple);
