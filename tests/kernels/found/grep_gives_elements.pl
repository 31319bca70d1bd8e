# args: numbers=[0,0,2,3,4,5,6,7,8,9]
use v5.36;
use PerCUDA;

sub primes :Kernel ($numbers) {
    my ($kept, @found) = (0);
    for my $p (grep { $_ } @$numbers) {
        next if !$p;
        push @found, $p;
        $numbers->[ $p * $_ ] = 0 for 2 .. $#$numbers / $p;
    }
    $_ *= 10 for grep { $_ > 2 } @$numbers[ 0 .. $#found + 2 ];
    $numbers->[ $kept++ ] = $_ for grep { $_ } @$numbers;
    return $kept, @found;
}
