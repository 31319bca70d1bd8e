# An iteration's own integers are taken to be small, until one is not.
# args: [1,2,3]
# args: [1,1073741824,-2147483648,9007199254740993]
use v5.36;
use List::Util qw(min);
use PerCUDA;

sub steps :Kernel ($starts) {
    my @results;
    for my $start (@$starts) {    # <- parallel
        my @values = ($start);
        push @values, min($values[-1] + 1, $start + 2) for 1 .. 3;
        $values[6] = 1;
        my @copy = @values;
        push @results, $copy[3] + ($copy[5] // 7) + @values;
    }
    return \@results;
}
