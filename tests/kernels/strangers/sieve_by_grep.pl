# args: 60
use warnings;
use PerCUDA;

sub erat :Kernel {
  my @numbers = (2 .. $_[0]);
  my @primes;
  while (@numbers and $numbers[0] <= sqrt $_[0]) {
    push @primes, my $p = shift @numbers;
    @numbers = grep { $_ % $p } @numbers;
  }
  @primes, @numbers;
}
