# Reads a web server's log, and reports percentiles of the response times, moving averages and the busiest windows.
use strict; use warnings;
use List::Util qw(sum max min);
srand 3;
my @paths = map { "/api/v1/$_" } qw(users orders items search cart login);
my $log = '';
for my $i (1 .. 40_000) {
    $log .= sprintf qq{10.0.%d.%d - - [%d] "GET %s HTTP/1.1" %d %d %.3f\n}, rand 256, rand 256, 1_700_000_000 + int($i / 7),
      $paths[ rand @paths ], rand() < 0.03 ? 500 : 200, rand 9000, -log(1 - rand) * 0.2;
}
open my $in, '<', \$log or die $!;
my (%times, @all);
while (my $line = <$in>) {
    my ($when, $path, $status, $seconds) = $line =~ /\[(\d+)\] "GET (\S+) [^"]*" (\d+) \d+ ([\d.]+)/ or next;
    push @{ $times{$path} }, $seconds + 0;
    push @all, $seconds + 0;
}
for my $path (sort keys %times) {
    my @sorted = sort { $a <=> $b } @{ $times{$path} };
    printf "%-16s %6d %.3f %.3f\n", $path, scalar @sorted, $sorted[ @sorted / 2 ], $sorted[ 0.99 * @sorted ];
}
my $mean = sum(@all) / @all;
for my $lag (1 .. 300) {
    my $c = 0;
    for my $i ($lag .. $#all) { $c += ($all[$i] - $mean) * ($all[ $i - $lag ] - $mean) }
    printf "lag %d: %.6f\n", $lag, $c / @all if $lag % 50 == 0;
}
my ($worst, $at) = (0, 0);
for my $start (0 .. $#all - 200) {
    my $total = 0;
    $total += $all[$_] for $start .. $start + 199;
    ($worst, $at) = ($total, $start) if $total > $worst;
}
printf "slowest window at %d: %.3f\n", $at, $worst;
