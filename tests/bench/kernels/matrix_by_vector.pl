# args: matrix:f=iota:3x5 vector:f=iota:5 out:f=zeros:3
# odd: matrix:f=random:16001x8191 vector:f=random:8191 out:f=zeros:16001
use v5.36;
use PerCUDA;

sub matrix_by_vector :Kernel(size => 'out') ($matrix, $vector, $out) {
    my $sum = 0;
    $sum += $matrix->[$x][$_] * $vector->[$_] for 0 .. $#$vector;
    $out->[$x] = $sum;
}
