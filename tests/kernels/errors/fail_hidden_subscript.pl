# args: out:d=zeros:2
# error: \$x
# An outer `my $x` hides the grid's subscript.
use v5.36;
use PerCUDA;

my $x = 1;    # <- error

sub broken :Kernel(size => 'out') ($out) {
    $out->[$x] = 1;    # <- error
}
