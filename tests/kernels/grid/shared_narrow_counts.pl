# args: in:i=iota:101 s8:c=[0,-100,5] u8:C=[0,1,2] s16:s=[0,0,0] u16:S=[9,9,9] half:f16=[0,0,0] single:f=[0.5,0,0]
# Shared updates of neighbouring elements that are narrower than a machine word.
use v5.36;
use PerCUDA;

sub tally :Kernel(size => 'in') ($in, $s8, $u8, $s16, $u16, $half, $single) {
    my $k = $in->[$x] % 3;
    $s8->[$k]++;
    $u8->[$k] += 7;
    $s16->[$k] -= $in->[$x];
    ++$u16->[$k];
    $half->[$k]   += 2;
    $single->[$k] += 0.25;
}
