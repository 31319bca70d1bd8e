# The nearest element is exact on every engine, within the texture and beyond each border.
# args: line:S=[7,65535,300] plane:C=iota:5x7 solid:f16=iota:3x4x5 out:f=zeros:23x23
# args: line:f=[0.1,-2,3e30] plane:f=iota:1x129 solid:C=iota:1x2x3 out:f=zeros:23x23
# reference: interp
use v5.36;
use List::Util qw(max min);
use PerCUDA ':texture';

sub nearest :Kernel(size => 'out', memory => [line => 'texture', plane => 'wrapped texture', solid => 'nearest clamped texture']) ($line, $plane, $solid, $out) {
    my ($row, $column) = ($x - 11, $y - 11);
    my $layer = $solid->[ max(0, min($row, $#$solid)) ];
    die "the line is wrong\n" if texture($line, $row + 0.4) != $line->[ max(0, min($row, $#$line)) ];
    die "the plane is wrong\n"
      if texture($plane, $row - 0.5, 1001 * $column) != $plane->[ $row % @$plane ][ 1001 * $column % $plane->[0]->@* ];
    die "the solid is wrong\n" if texture($solid, $row, $column, 1.3) != $layer->[ max(0, min($column, $#$layer)) ][1];
    die "NaN is not 0\n"       if texture($plane, 9**9**9, 9**9**9 - 9**9**9) != $plane->[0][0];
    $out->[$x][$y] = texture($plane, $row, $column);
}
