# args: m:d=iota:3x3
# error: race
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'm') ($m) {
    $m->[$x][$y] = $m->[$y][$x];    # <- error
}
