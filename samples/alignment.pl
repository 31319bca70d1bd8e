#!/usr/bin/env perl
# Aligns two sequences end to end by Needleman and Wunsch's table, and traces the best alignment back through it.
# The arguments are the two sequences.
use v5.36;
use List::Util qw(max);
use PerCUDA;

use constant { MATCH => 2, MISMATCH => -1, GAP => -2 };

sub pair_score ($p, $q) { return $p == $q ? MATCH : MISMATCH }

# Gives the score, and each sequence's character codes with dashes in its gaps.
sub align :Kernel ($one, $other) {
    my @score = map { [ (0) x (@$other + 1) ] } 0 .. @$one;
    $score[$_][0] = $_ * GAP for 1 .. @$one;
    $score[0][$_] = $_ * GAP for 1 .. @$other;
    for my $i (1 .. @$one) {
        for my $j (1 .. @$other) {
            $score[$i][$j] = max(
                $score[ $i - 1 ][ $j - 1 ] + pair_score($one->[ $i - 1 ], $other->[ $j - 1 ]),
                $score[ $i - 1 ][$j] + GAP,
                $score[$i][ $j - 1 ] + GAP,
            );
        }
    }

    my ($i, $j, @upper, @lower) = (scalar @$one, scalar @$other);
    while ($i > 0 || $j > 0) {
        if ($i > 0 && $score[$i][$j] == $score[ $i - 1 ][$j] + GAP) {
            unshift @upper, $one->[ --$i ];
            unshift @lower, ord q{-};
        }
        elsif ($j > 0 && $score[$i][$j] == $score[$i][ $j - 1 ] + GAP) {
            unshift @upper, ord q{-};
            unshift @lower, $other->[ --$j ];
        }
        else {
            unshift @upper, $one->[ --$i ];
            unshift @lower, $other->[ --$j ];
        }
    }
    return ($score[-1][-1], \@upper, \@lower);
}

my @sequences = @ARGV == 2 ? @ARGV : qw(GATTACAGATCCGTA GCATTAGATCGGTA);
my ($best, @rows) = align(map { [ unpack 'C*' ] } @sequences);
say pack 'C*', @$_ for @rows;
say "the score is $best";
