# args: reads=["GATTACA","GCATGCT","A",""] score={"A":{"A":2,"C":-1,"G":0,"T":-1},"C":{"A":-1,"C":2,"G":-1,"T":0},"G":{"A":0,"C":-1,"G":2,"T":-1},"T":{"A":-1,"C":0,"G":-1,"T":2}} copies=1
# args: reads=["GATTACA","GCAT"] score={"A":{"A":2,"C":-1,"G":0,"T":-1},"C":{"A":-1,"C":2,"G":-1,"T":0},"G":{"A":0,"C":-1,"G":2,"T":-1},"T":{"A":-1,"C":0,"G":-1,"T":2}} copies=9
# The second run's tables outgrow the room that is first assumed.
use v5.36;
use PerCUDA;
use List::Util qw(max);

sub align :Kernel ($reads, $score, $copies) {
    my @long = map { $_ x $copies } @$reads;
    my @best;
    for my $read (@long) {    # <- parallel
        my @table = map { [ (0) x (1 + length $long[0]) ] } 0 .. length $read;
        for my $i (1 .. length $read) {
            for my $j (1 .. length $long[0]) {
                my $gain = $score->{ substr $read, $i - 1, 1 }{ substr $long[0], $j - 1, 1 };
                $table[$i][$j] = max(0, $table[ $i - 1 ][ $j - 1 ] + $gain, $table[ $i - 1 ][$j] - 1, $table[$i][ $j - 1 ] - 1);
            }
        }
        push @best, max map { max @$_ } @table;
    }
    return @best;
}
