# args: in:s=iota:2x3x2x4 out:i=zeros:2x3x2
# An array may have more dimensions than the grid.
use v5.36;
use PerCUDA;

sub collapse :Kernel(size => 'in', dim => 3) ($in, $out) {
    my $line = $in->[$x][$y][$z];
    $out->[$x][$y][$z] += $line->[$_] * ($_ + 1) for keys @$line;
    $out->[$x][$y][$z] -= $in->[-1][-1][-1][-1];
}
