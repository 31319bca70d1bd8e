# args: m:d=iota:9x700 out:d=zeros:9x700 n=9 at=2000
# error: Illegal division by zero
use v5.36;
use PerCUDA;

sub in_loop :Kernel(size => ['n']) ($m, $out, $n, $at) {
    my $top = 0;
    for my $k (0 .. $#{ $m->[0] }) {
        $out->[$x][$k] = 1 / ($top - $at);    # <- error
        $top = $m->[$x][$k];
    }
}
