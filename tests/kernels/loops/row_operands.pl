# args: m:d=iota:4x50 k=1
# A row of a typed array that the loop is given, with no trace of how it was chosen.
use v5.36;
use PerCUDA;

sub row_operands :Kernel ($m, $k) {
    my $row = $m->[$k];
    $k++;
    my $total = 0;
    $total += $_ for @$row;    # <- parallel
    my $previous = $m->[0];
    for my $i (1 .. $#$m) {
        my $next = $m->[$i];
        $next->[$_] += $previous->[$_] for 0 .. $#$next;    # <- parallel
        $previous = $next;
    }
    return ($total, $k);
}
