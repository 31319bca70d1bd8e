# args: v:d=iota:300 out:d=zeros:300
# bench: v:d=random:67108864 out:d=zeros:67108864
use v5.36;
use PerCUDA;

sub running_totals :Kernel ($v, $out) {
    my $total = 0;
    for my $i (0 .. $#$v) {    # <- parallel
        $total += $v->[$i];
        $out->[$i] = $total;
    }
    return;
}
