# args: in:d=iota:40x50 out:d=zeros:40x50
# error: Can't take sqrt of -3\b
# Of many cells that fail, in two ways, the first in perl's order is reported with its value.
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'in') ($in, $out) {
    my $ratio = 1 / ($x - 30);
    $out->[$x][$y] = $ratio + sqrt($x >= 7 && $y >= 3 ? -$y : 1);    # <- error
}
