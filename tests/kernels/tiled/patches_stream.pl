# args: u:f=iota:1031 v:f=iota:1031 n=1031 first=0
# args: u:C=iota:250 v:d=iota:250 n=240 first=3
# args: u:f16=iota:300 v:f16=iota:300 n=291 first=9
use v5.36;
use PerCUDA;

sub stream :Kernel(size => ['n']) ($u, $v, $n, $first) {
    $v->[ $x + $first ] = 0.1 * $u->[ $x + $first ] - $v->[ $x + $first ];
}
