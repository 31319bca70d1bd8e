# args: n=2
# error: not supported: the method `size` of this value
## no critic (Modules::ProhibitMultiplePackages)
use v5.36;
use PerCUDA;

package Box {
    sub new  ($class) { return bless {}, $class }
    sub size ($self)  { return 1 }
}

sub sizes :Kernel ($n) {
    my @things = (Box->new, {});
    my $total  = 0;
    $total += $things[$_]->size for 0 .. $n - 1;    # <- error
    return $total;
}
