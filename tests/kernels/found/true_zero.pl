# args: words=["0.0","0","00","1.5","0E0"]
# A string that is zero as a number is true, unless it is "0".
use v5.36;
use PerCUDA;

sub count_true :Kernel ($words) {
    return scalar grep { $_ } @$words;
}
