# args: n=1
use v5.36;
use PerCUDA;

sub ranges_of_strings :Kernel ($n) {
    return $n, [ '01' .. '12' ], [ 'x' .. 'ab' ], [ 'a8' .. 'b1' ], [ '8' .. '11' ], [ 'X' .. 'A' ], [ '00' .. '2' ];
}
