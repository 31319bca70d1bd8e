# args: words=["a","bb","a","007","7",7,-3,"-3","","a-long-key-of-many-bytes","a-long-key-of-many-bytes","total"]
# args: words=[1,2,2,18446744073709551615,"18446744073709551615",-9223372036854775808]
# args: words=[]
# A computed key may be a constant one, and a number is the same key as its digits.
use v5.36;
use PerCUDA;

sub count :Kernel ($words) {
    my %count = (total => 100);
    $count{$_}++ for @$words;
    return scalar(keys %count), $count{total}, map { "$_=$count{$_}" } sort keys %count;
}
