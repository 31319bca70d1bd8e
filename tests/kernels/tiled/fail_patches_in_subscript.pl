# args: in:l=iota:24x40 table:f=iota:500 out:f=zeros:24x40
# error: out of range
use v5.36;
use PerCUDA;

# This check guards a load, so it cannot wait.
sub in_subscript :Kernel(size => 'out') ($in, $table, $out) {
    $out->[$x][$y] = 2 * $table->[ $in->[$x][$y] > 333 ? 900_000_000 : $in->[$x][$y] ];    # <- error
}
