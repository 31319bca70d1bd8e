# args: out:d=zeros:2
# error: ROWS
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'out') ($out) {
  ROW: for my $i (1 .. 3) {
        $out->[$x] += $i;
        next ROWS;    # <- error
    }
}
