# args: v:d=iota:3x20 out=[]
# What the cells print comes out in perl's order.
use v5.36;
use PerCUDA;

sub report :Kernel(size => 'v') ($v, $out) {
    my $third = $v->[$x][$y] / 3;
    print "($x, $y) ", $third, "\n" if $y % 7 == 0;
    printf "%3d %6.2f %s\n", $_, $third * $_, 'done' for 1 .. $y - 17;
    say 'last' if $x == 2 && $y == 19;
    $out->[$x][$y] = $third;
}
