# args: mat1=[[1,2,3],[4,5,6]] mat2=[[0.5,1],[2,-1],[3,4]]
use PerCUDA;

sub matdim { my $m = $_[0]; return (&veclen($m), &veclen($m->[0])); }
sub veclen {
    my $r = $_[0];
    die "not an array" if ref $r ne "ARRAY";
    return scalar(@$r);
}
sub range { 0 .. ($_[0] - 1) }

sub mmult :Kernel {
    my ($mat1,$mat2) = @_;
    my ($r1,$c1) = matdim($mat1);
    my ($r2,$c2) = matdim($mat2);
    unless ($c1 == $r2) { die "matrices don't match: $c1 != $r2"; }
    my $result = [];
    my ($i, $j, $k);
    for $i (range($r1)) {
        for $j (range($c2)) {
            for $k (range($c1)) {
                $result->[$i][$j] += $mat1->[$i][$k] * $mat2->[$k][$j];
            }
        }
    }
    return $result;
}
