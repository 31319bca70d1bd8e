#!/usr/bin/env perl
# Solves a system of linear equations by an LU factorisation, with the loops of a textbook and ordinary arrays of arrays.
# The argument is the number of equations. There is no pivoting, so the matrix must be diagonally dominant.
use v5.36;
use List::Util qw(max sum);
use PerCUDA;

# Overwrites the matrix with U, and below the diagonal with L, whose own diagonal is all ones.
sub factorise :Kernel ($matrix) {
    my $n = @$matrix;
    for my $k (0 .. $n - 1) {
        for my $i ($k + 1 .. $n - 1) {
            $matrix->[$i][$k] /= $matrix->[$k][$k];
            for my $j ($k + 1 .. $n - 1) {
                $matrix->[$i][$j] -= $matrix->[$i][$k] * $matrix->[$k][$j];
            }
        }
    }
    return;
}

sub solve :Kernel ($lu, $rhs) {
    my @solution = @$rhs;
    for my $i (0 .. $#solution) {
        $solution[$i] -= $lu->[$i][$_] * $solution[$_] for 0 .. $i - 1;
    }
    for my $i (reverse 0 .. $#solution) {
        $solution[$i] -= $lu->[$i][$_] * $solution[$_] for $i + 1 .. $#solution;
        $solution[$i] /= $lu->[$i][$i];
    }
    return @solution;
}

# A system whose solution is 1, 2, 3 and so on.
my $count = shift // 500;
my (@matrix, @rhs);
for my $i (1 .. $count) {
    my @row = map { $_ == $i ? $count + 0.5 : 1 / ($i + 2 * $_) } 1 .. $count;
    push @matrix, \@row;
    push @rhs,  sum map { $row[ $_ - 1 ] * $_ } 1 .. $count;
}

factorise(\@matrix);
my @found = solve(\@matrix, \@rhs);
printf "the solution goes from %.6f to %.6f\n", @found[ 0, -1 ];
printf "the largest error is %.1e\n", max map { abs($found[ $_ - 1 ] - $_) } 1 .. $count;
