# args: out:d=zeros:2
# error: syntax error: expected `;`, found `\$out`
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'out') ($out) {
    my $v = $x + 1
    #             ^ error
    $out->[$x] = $v;
}
