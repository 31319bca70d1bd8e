# args: v:i=[3,1,2]
# error: not supported: changing an element of a typed array while it has another name
use v5.36;
use PerCUDA;

sub total :Kernel ($v) {
    my $sum = 0;
    for my $item (@$v) {
        $sum += $item;
        $v->[0] = 0;    # <- error
        $sum += $item;
    }
    return $sum;
}
