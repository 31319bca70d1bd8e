# args: in:q=[9223372036854775807,9223372036854775800,5] total:Q=[1]
# args: in:q=[-9223372036854775807,9223372036854775807,-1] total:q=[0]
# args: in:Q=[18446744073709551000,600] total:Q=[15]
use v5.36;
use PerCUDA;

sub total :Kernel(size => 'in') ($in, $total) {
    $total->[0] += $in->[$x];
}
