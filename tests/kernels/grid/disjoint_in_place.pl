# args: v:d=[1,2,3,4,5,6] m:i=iota:3x3 pairs=3
# Cells that write several elements, or read others, without a race.
use v5.36;
use PerCUDA;

sub rearrange :Kernel(size => ['pairs']) ($v, $m, $pairs) {
    ($v->[ 2 * $x ], $v->[ 2 * $x + 1 ]) = ($v->[ 2 * $x + 1 ], $v->[ 2 * $x ]);
    for my $j ($x + 1 .. 2) {
        ($m->[$x][$j], $m->[$j][$x]) = ($m->[$j][$x], $m->[$x][$j]);
    }
}
