# args: 10
# args: 20
# args: 25
use PerCUDA;

sub fact :Kernel {
    my $n = shift;
    return $n <= 1 ? 1 : $n * fact($n - 1);
}
