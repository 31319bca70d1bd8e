# args: rows=[[1,2],3]
# error: array
use v5.36;
use PerCUDA;

sub corner :Kernel ($rows) {
    my $total = 0;
    $total += $_->[0] for @$rows;    # <- error
    return $total;
}
