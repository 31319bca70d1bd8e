# args: matrix=[[18,22,54,42],[22,70,86,62],[54,86,174,134],[42,62,134,106]]
use strict;
use PerCUDA;

sub cholesky :Kernel {
  my $matrix = shift;
  my $chol = [ map { [(0) x @$matrix ] } @$matrix ];
  for my $row (0..@$matrix-1) {
    for my $col (0..$row) {
      my $x = $$matrix[$row][$col];
      $x -= $$chol[$row][$_]*$$chol[$col][$_] for 0..$col;
      $$chol[$row][$col] = $row == $col ? sqrt $x : $x/$$chol[$col][$col];
    }
  }
  return $chol;
}
