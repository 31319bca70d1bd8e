# args: seeds:i=[0,1,2,5,6,26,96,702,77670,159486] steps:i=zeros:10 peak:q=zeros:10 digits:C=zeros:10 odd_part:i=zeros:10
# args: seeds:i=iota:301 steps:S=zeros:301 peak:I=zeros:301 digits:C=zeros:301 odd_part:i=zeros:301
# Collatz orbits that pass 32 bits, written with while, until, do-while and do-until.
## no critic (ProhibitNegativeExpressionsInUnlessAndUntilConditions)
use v5.36;
use PerCUDA;

sub collatz :Kernel(size => 'seeds') ($seeds, $steps, $peak, $digits, $odd_part) {
    my $n = $seeds->[$x] + 1;
    my ($count, $highest) = (0, $n);
    until ($n == 1) {
        $n       = $n % 2 ? 3 * $n + 1 : $n / 2;
        $highest = $n if $n > $highest;
        $count++;
    }
    $steps->[$x] = $count;
    $peak->[$x]  = $highest;

    # A do block runs once before its test, so zero has one digit.
    do {
        $digits->[$x]++;
        $count = int($count / 10);
    } while ($count > 0);

    my $m = $seeds->[$x] + 1;
    do { $m *= 3 } until $m > 20;
    while ($m % 2 == 0) { $m >>= 1 }
    $m -= 7 until $m < 50;
    $odd_part->[$x] = $m;
}
