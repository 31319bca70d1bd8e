# Solves a sparse system by conjugate gradients. Each row is a hash from column to value.
use strict; use warnings;
use List::Util 'sum';
use PerCUDA;

sub dot { my ($u, $v) = @_; return sum map { $u->[$_] * $v->[$_] } 0 .. $#$u }

sub times_vector {
    my ($matrix, $v) = @_;
    my @result;
    for my $row (@$matrix) {
        my $total = 0;
        $total += $row->{$_} * $v->[$_] for sort { $a <=> $b } keys %$row;
        push @result, $total;
    }
    return @result;
}

sub solve :Kernel {
    my ($matrix, $rhs, %option) = @_;
    my $tolerance = $option{tolerance} || 1e-8;
    my @solution  = (0) x @$rhs;
    my @r = my @p = @$rhs;
    my $rr = dot(\@r, \@r);
    my $steps = 0;
    while ($steps++ < ($option{limit} // 1000) and sqrt($rr) > $tolerance) {
        my @ap    = times_vector($matrix, \@p);
        my $alpha = $rr / dot(\@p, \@ap);
        $solution[$_] += $alpha * $p[$_] for 0 .. $#p;
        $r[$_] -= $alpha * $ap[$_] for 0 .. $#p;
        my $next = dot(\@r, \@r);
        @p  = map { $r[$_] + $next / $rr * $p[$_] } 0 .. $#p;
        $rr = $next;
    }
    return wantarray ? (\@solution, $steps) : \@solution;
}

my $side = shift // 12;
srand 3;
my @matrix;
for my $i (0 .. $side**2 - 1) {
    $matrix[$i]{$i} = 4.5;
    $matrix[$i]{$_} = -1 for grep { $_ >= 0 && $_ < $side**2 } $i - 1, $i + 1, $i - $side, $i + $side;
}
my ($solution, $steps) = solve(\@matrix, [ map {rand} @matrix ], limit => 50);
printf "%d steps, sum %.12g\n", $steps, sum @$solution;
