# args: in:i=[[1,2,3],[9,8,7]] out:d=zeros:2x10
# The right side is read first; values left over are dropped, and places left over become undef.
use v5.36;
use PerCUDA;

sub lists :Kernel(size => 'in', dim => 1) ($in, $out) {
    my $row = $out->[$x];
    my ($p, $q, $r) = ($in->[$x][0], $in->[$x][1], $in->[$x][2]);
    ($p, $q, $r) = ($q, $r, $p);
    ($row->[0], $row->[1], $row->[2]) = ($p, $q, $r);
    ($row->[0], $row->[2]) = ($row->[2], $row->[0]);
    my ($first, undef, $third, $missing) = ($p, $q, $r);
    my ($only) = ($q, $p);
    $row->[3] = $first * 100 + $third * 10 + $only;
    $row->[4] = $missing // -1;
    $row->[5] = (($p, $q) = (7, 8, 9));
    ($p, $p) = (1, 2);
    $row->[6] = $p;
    ($row->[7], $row->[8]) = $x ? ($q, $r) : ($r, 0.5);
    ($p, $q) = ();
    $row->[9] = defined $p || defined $q;
}
