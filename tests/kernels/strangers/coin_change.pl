# args: 100 1 5 10 25 50
# args: 3 2
use PerCUDA;

sub ways :Kernel {
    my $amount = shift;
    my @ways = (1, (0) x $amount);
    for my $coin (@_) {
        $ways[$_] += $ways[$_ - $coin] for $coin .. $amount;
    }
    pop @ways
}
