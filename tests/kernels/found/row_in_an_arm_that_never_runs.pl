# args: out=[0,0] rows=[[1,2],[3,4]]
use v5.36;
use List::Util qw(first max);
use PerCUDA;

sub choose :Kernel(size => 'out') ($out, $rows) {
    $out->[$x] = (!$x ? 7 : max(1, $x) // ((first { 1 } 1) // ${ $rows->[$x] }[ 1 % @{ $rows->[$x] } ])) % 5;
    return;
}
