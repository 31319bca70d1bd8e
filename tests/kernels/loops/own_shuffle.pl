# args: values=[3,1.5,4,1,5,9,2,6] n=20
use v5.36;
use PerCUDA;

sub firsts :Kernel ($values, $n) {
    srand 7;
    my @firsts;
    for (1 .. $n) {    # <- parallel
        my @deck = @$values;
        for (my $i = $#deck; $i > 0; $i--) {
            my $j = int rand $i + 1;
            @deck[ $i, $j ] = @deck[ $j, $i ];
        }
        push @firsts, $deck[0] - $deck[1];
    }
    return (@firsts, rand);
}
