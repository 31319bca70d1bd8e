# args: limit=100
# The sum of the least prime factors up to a limit: a large array with holes, and one that grows.
use v5.36;
use PerCUDA;

sub sieve :Kernel ($limit) {
    my (@least, @primes);
    $#least = $limit;
    my $total = 0;
    for my $n (2 .. $limit) {
        if (!$least[$n]) {
            $least[$n] = $n;
            push @primes, $n;
        }
        for my $prime (@primes) {
            last if $prime > $least[$n] || $prime * $n > $limit;
            $least[ $prime * $n ] = $prime;
        }
        $total += $least[$n];
    }
    return $total;
}
