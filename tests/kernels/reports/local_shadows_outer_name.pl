# args: v=[4,7,-2,9,1.5] bias=3 out=[]
# A new variable is set from the outer one that it shadows, and the outer one is back after the block.
## no critic (ProhibitReusedNames)
use v5.36;
use PerCUDA;

my $gain = 5;

sub amplified ($value) { return $value * $gain }

sub shadows :Kernel(size => 'v') ($v, $bias, $out) {
    my $gain  = $gain + $x;
    my $total = $gain;
    if ($v->[$x] > 2) {
        my $bias = $bias * $gain;
        my $gain = $gain / 4;
        $total += $bias + $gain;
    }
    $out->[$x] = $total + amplified($v->[$x]) + $bias * $gain;
}
