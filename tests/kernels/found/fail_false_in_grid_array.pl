# args: v=[3,0]
# error: not supported: .* holds both false and 0
use v5.36;
use PerCUDA;

sub show :Kernel(size => 'v') ($v) {
    my @flags = ($v->[$x] > 1, 0);
    say $flags[0];    # <- error
}
