# args: v:d=iota:300
# bench: v:d=random:67108864
use v5.36;
use PerCUDA;

sub largest_first :Kernel ($v) {
    @$v = sort { $b <=> $a } @$v;    # <- parallel
    return;
}
