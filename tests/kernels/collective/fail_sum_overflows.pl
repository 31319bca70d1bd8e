# args: in:Q=[9223372036854775807,9223372036854775807,9223372036854775807] total:Q=[0]
# args: in:q=[-9223372036854775807,-9223372036854775807,9223372036854775807] total:q=[0]
# args: in:i=iota:5003 total:S=[0]
# error: overflow|does not fit
use v5.36;
use PerCUDA;

sub total :Kernel(size => 'in') ($in, $total) {
    $total->[0] += $in->[$x];    # <- error
}
