# args: numbers=[0,0,2,3,4,5,6,7,8,9]
# error: not supported: changing a variable that `max`, `first`, `grep`
use v5.36;
use PerCUDA;

sub primes :Kernel ($numbers) {
    my @found;
    for my $p (grep { $_ } @$numbers) {
        next if !$p;
        push @found, $p;
        $numbers->[ $p * $_ ] = 0 for 2 .. $#$numbers / $p;    # <- error
    }
    return @found;
}
