# args: records:C=iota:37x2 out:d=zeros:37
# args: records:C=iota:48x3 out:d=zeros:48
# args: records:d=iota:32x4 out:d=zeros:32
# args: records:f=iota:33x5 out:d=zeros:33
# Neighbouring records are loaded as whole vectors, up to the last element of the array.
use v5.36;
use PerCUDA;

sub record_fields :Kernel(size => 'out') ($records, $out) {
    $out->[$x] = $records->[$x][0] + 1000 * $records->[$x][1] + $records->[ $#$out - $x ][1] / 4;
}
