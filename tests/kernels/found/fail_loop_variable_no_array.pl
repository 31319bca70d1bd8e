# args: rows=[[1],2]
# error: Not an ARRAY reference: \$row\b
use v5.36;
use PerCUDA;

sub lengths :Kernel ($rows) {
    my $total = 0;
    for my $row (@$rows) {
        $total += $#$row;
        #           ^ error
    }
    return $total;
}
