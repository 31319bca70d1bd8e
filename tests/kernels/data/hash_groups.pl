# args: rows=[{"kind":"a","v":1},{"kind":"b","v":2.5},{"kind":"a","v":4},{"kind":3,"v":4}] seen={"z":1,"a":5}
# Rows of a hash are made when they are first used, also in an argument.
use v5.36;
use PerCUDA;

sub group :Kernel ($rows, $seen) {
    my (%values, %table);
    for my $row (@$rows) {
        push @{ $values{ $row->{kind} } }, $row->{v};
        $table{ $row->{kind} }{ $row->{v} }++;
        $seen->{ $row->{kind} } += 2;
    }
    delete $seen->{ 'z' x (@$rows % 3) };
    return \%values, \%table;
}
