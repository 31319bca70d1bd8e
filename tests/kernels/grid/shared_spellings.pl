# args: in:i=iota:6x7 sums:q=zeros:6 flags:I=[0,255,0] table:i=zeros:2x3
# Shared updates written out in full, on bits, through a row and inside a helper.
use v5.36;
use PerCUDA;

sub count ($row, $at) { $row->[$at]++; return }

sub updates :Kernel(size => 'in') ($in, $sums, $flags, $table) {
    my $v = $in->[$x][$y];
    $sums->[$x] = $sums->[$x] + $v;
    $flags->[0] |= 1 << $v % 9;
    count($table->[ $v % 2 ], $_) for 0 .. $v % 3;
}
