# args: in:i=iota:300 s32:l=[0,0] u32:L=[4000000000,0] s64:q=[-9007199254740993,0] u64:Q=[18446744073709000000,0] untyped=[0,0.5]
# Shared sums stay exact in the widest types.
use v5.36;
use PerCUDA;

sub tally :Kernel(size => 'in') ($in, $s32, $u32, $s64, $u64, $untyped) {
    my $k = $x % 2;
    $s32->[$k]--;
    $u32->[$k] += $in->[$x];
    $s64->[$k] -= 3 * $in->[$x];
    $u64->[$k] += $in->[$x];
    $untyped->[$k] += $in->[$x] / 2;
}
