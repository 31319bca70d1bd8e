# args: m:d=[[1,2,3],[4,5,6.5]] counts:i=[2,3,5] out:d=zeros:2x4
# A helper takes arrays of different types, a local array by reference, and sees the grid's subscripts.
use v5.36;
use PerCUDA;

sub dot ($p, $q) {
    my $sum = 0;
    $sum += $p->[$_] * $q->[$_] for 0 .. $#$p;
    return $sum;
}
sub fill ($array, $value) { $_ = $value++ for @$array; return }
sub row_of ($matrix)      { $matrix->[$x] }

sub products :Kernel(size => 'm', dim => 1) ($m, $counts, $out) {
    my @local = (0) x 3;
    fill(\@local, $x + 0.5);
    $out->[$x][0] = dot($m->[$x], $counts);
    $out->[$x][1] = dot($counts,  $counts);
    $out->[$x][2] = dot(\@local,  row_of($m));
    $out->[$x][3] = row_of($m)->[-1];
}
