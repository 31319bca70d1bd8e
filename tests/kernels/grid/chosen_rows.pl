# args: p:d=[[1,2],[3,4],[5,6]] q:d=[[10,20],[30,40],[50,60]] out:d=zeros:3x2
# A reference that is chosen while the kernel runs.
use v5.36;
use PerCUDA;

sub choose :Kernel(size => 'out') ($p, $q, $out) {
    my $source = $x % 2 ? $p : $q;
    my $row    = $p->[0];
    $row = $p->[$x] if $y;
    $out->[$x][$y] = $source->[$x][$y] + $row->[1] / 8;
}
