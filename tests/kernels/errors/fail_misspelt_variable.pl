# args: out:d=zeros:2
# error: \$totl
use v5.36;
use PerCUDA;

sub broken :Kernel(size => 'out') ($out) {
    my $total = 1;
    $out->[$x] = 2 * $totl;
    #                ^ error
}
