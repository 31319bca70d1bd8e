# args: in:i=[0,1,0] v:i=[1,1]
# error: race
# A sum and a maximum are each safe, but their order matters when they meet.
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'in') ($in, $v) {
    my $k = $in->[$x];
    $v->[$k] += 2;                   # <- error
    $v->[$k] = 4 if 4 > $v->[$k];    # <- error
}
