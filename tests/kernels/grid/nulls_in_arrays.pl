# args: in=[1,null,2.5,null,0] filled=[] counts=[null,4,null,1,null] copied=[9,9,9,9,9]
# An untyped array may hold undef, before and after.
use v5.36;
use PerCUDA;

sub nulls :Kernel(size => 'in') ($in, $filled, $counts, $copied) {
    $filled->[$x] = defined $in->[$x] ? $in->[$x] * 2 : $in->[ $x + 3 ] // -1;
    $counts->[$x]++ if $x < 3;
    $copied->[$x] = $x == 4 ? undef : $in->[$x];
}
