# args: out:d=zeros:2
# error: floor
# Perl has no floor until POSIX is asked for it.
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'out') ($out) {
    $out->[$x] = floor($x / 2);
    #            ^ error
}
