# args: bytes:C=iota:3x83 floats:f=iota:3x85 shift=1 sum:d=[0] count:q=[0] bins:q=zeros:7
# args: bytes:C=iota:4x64 floats:f=iota:4x68 shift=4 sum:d=[0] count:q=[0] bins:q=zeros:7
# args: bytes:C=iota:4x64 floats:f=iota:2x9 shift=0 sum:d=[0] count:q=[0] bins:q=zeros:7
# Neighbouring cells load together only within a row, where that is aligned and exists.
use v5.36;
use PerCUDA;

sub rows :Kernel(size => 'bytes') ($bytes, $floats, $shift, $sum, $count, $bins) {
    $count->[0] += $bytes->[$x][$y];
    $bins->[ $bytes->[$x][$y] % 7 ]++;
    $sum->[0] += $floats->[$x][ $y + $shift ] if $x < @$floats && $y + $shift < @{ $floats->[0] };
}
