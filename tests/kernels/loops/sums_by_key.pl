# args: n=9
# args: n=3000
# The second run meets new keys after its first trial.
use v5.36;
use PerCUDA;

sub totals :Kernel ($n) {
    my @rows = map { +{ group => int($_ / 500) - $_ % 3, value => $_ / 7 } } 1 .. $n;
    my (%sum, %count);
    for my $row (@rows) {    # <- parallel
        $sum{ $row->{group} } += $row->{value};
        $count{ $row->{group} }++;
    }
    return \%sum, \%count;
}
