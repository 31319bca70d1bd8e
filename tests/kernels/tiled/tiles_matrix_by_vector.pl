# args: matrix:f=iota:67x71 vector:d=iota:71 out:d=zeros:67
use v5.36;
use PerCUDA;

sub matrix_by_vector :Kernel(size => 'out') ($matrix, $vector, $out) {
    my $sum = 0;
    $sum += $matrix->[$x][$_] * ($vector->[$_] + 0.1) for 0 .. $#$vector;
    $out->[$x] = $sum;
}
