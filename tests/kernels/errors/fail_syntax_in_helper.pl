# args: out:d=zeros:2
# error: syntax error: expected an operand
# A helper that does not parse is an error once a kernel calls it.
use v5.36;
use PerCUDA;

sub twice ($v) {
    return 2 * ;
    #          ^ error
}

sub broken :Kernel(size => 'out') ($out) { $out->[$x] = twice($x) }
