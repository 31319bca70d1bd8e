# A GPU's weights are within 1/256, so a sample may be off by that much of each step between neighbours.
# args: clamped:f=iota:3x4 wrapped:C=[0,1,3] solid:f=iota:2x2x2 out:f=zeros:40x40
# args: clamped:f16=iota:3x4 wrapped:f=[0,1,3] solid:C=iota:2x2x2 out:f=zeros:40x40
# reference: interp
# tolerance: 0.02
use v5.36;
use List::Util qw(max min);
use POSIX      qw(floor);
use PerCUDA ':texture';

sub expect ($got, $wanted, $steps) {
    die "$got is not $wanted\n" if abs($got - $wanted) > $steps / 256;
    return;
}

sub linear :Kernel(size => 'out', memory => [clamped => 'linear texture', wrapped => 'linear wrapped texture', solid => 'linear texture']) ($clamped, $wrapped, $solid, $out) {
    my ($row, $column) = ($x / 7 - 1.5, $y / 3 - 6.1);
    my ($below, $beyond) = (floor($column), $column - floor($column));
    expect(texture($clamped, $row, $column), 4 * max(0, min($row, 2)) + max(0, min($column, 3)), 4 + 1);
    expect(texture($wrapped, $column),
        (1 - $beyond) * $wrapped->[ $below % 3 ] + $beyond * $wrapped->[ ($below + 1) % 3 ], 3);
    expect(texture($solid, $x / 40, $y / 40, 0.25), $x / 10 + $y / 20 + 0.25, 4 + 2 + 1);
    $out->[$x][$y] = texture($clamped, $row, $column);
}
