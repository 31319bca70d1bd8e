#!/usr/bin/env perl
# Times warm calls of three heavy loops. Run it alone, and then under mpirun, as docs/performance.md shows.
# ranks.pl [SCALE]; the work grows with SCALE, which is 1 unless it is given.
use v5.36;
use PerCUDA;
use List::Util  qw(max min);
use Time::HiRes qw(time);

sub mandelbrot :Kernel(size => 'counts') ($counts, $limit) {
    my ($cr, $ci) = (3 * $y / @$counts - 2, 3 * $x / @$counts - 1.5);
    my ($zr, $zi, $steps) = (0, 0, 0);
    while ($steps < $limit && $zr * $zr + $zi * $zi <= 4) {
        ($zr, $zi) = ($zr * $zr - $zi * $zi + $cr, 2 * $zr * $zi + $ci);
        $steps++;
    }
    $counts->[$x][$y] = $steps;
    return;
}

sub mean_payoff :Kernel ($paths) {
    my $payoff = 0;
    for (1 .. $paths) {
        my ($price, $peak) = (1, 1);
        for (1 .. 64) {
            $price *= exp(0.03 * sqrt(-2 * log(1 - rand)) * cos(6.283185307179586 * rand));
            $peak = max($peak, $price);
        }
        $payoff += $peak - $price;
    }
    return $payoff / $paths;
}

sub distance ($one, $other) {
    my @above = (0 .. length $other);
    for my $i (1 .. length $one) {
        my @row = ($i);
        for my $j (1 .. length $other) {
            my $change = substr($one, $i - 1, 1) eq substr($other, $j - 1, 1) ? 0 : 1;
            push @row, min($above[ $j - 1 ] + $change, $above[$j] + 1, $row[-1] + 1);
        }
        @above = @row;
    }
    return $above[-1];
}

sub all_distances :Kernel ($words) {
    my $total = 0;
    for my $i (0 .. $#$words) {
        for my $j (0 .. $#$words) {
            $total += distance($words->[$i], $words->[$j]);
        }
    }
    return $total;
}

my $scale = shift // 1;
srand 1;
my @words = map { join q{}, map { (qw(a b c d))[ rand 4 ] } 0 .. 40 + rand 20 } 1 .. 400 * sqrt $scale;
my %call  = (
    mandelbrot => sub {
        mandelbrot(my $counts = PerCUDA::zeros([ 1024, 1024 ], type => 'i'), int(16_384 * $scale));
        return $counts->[512][512];
    },
    paths     => sub { srand 1; return mean_payoff(int(500_000 * $scale)) },
    distances => sub { return all_distances(\@words) },
);

for my $name (sort keys %call) {
    my ($result, @seconds);
    for (0 .. 2) {
        my $start = time;
        $result = $call{$name}->();
        push @seconds, time - $start;
    }
    printf "%-10s %8.3f s  %.17g\n", $name, min(@seconds[ 1, 2 ]), $result;
}
