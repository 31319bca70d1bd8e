# args: digits="31415926" out=[]
# A digit that is cut from a string is a number.
use v5.36;
use PerCUDA;

sub pairs :Kernel(size => 7) ($digits, $out) {
    $out->[$x] = substr($digits, $x, 1) * substr($digits, $x, 2);
}
