# args: rows:f=[[3,1,2.5],[9,7,8]] extremes:q=[3,-9223372036854775808,2]
# args: rows:C=[[3,1,2],[9,7,8]] extremes:Q=[18446744073709551615,2]
use v5.36;
use PerCUDA;

sub sort_typed_rows :Kernel ($rows, $extremes) {
    @$_ = map { $_ / 3 } sort { $a <=> $b } @$_ for @$rows;
    @$extremes = sort { $a <=> $b } @$extremes;
    return $rows->[1][1] * 3;
}
