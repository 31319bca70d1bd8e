# args: out:d=zeros:3
# error: race|outer|outside
use v5.36;
use PerCUDA;

my $previous = 0;

sub broken :Kernel(size => 'out') ($out) {
    $out->[$x] = $previous;    # <- error
    $previous = $x;            # <- error
}
