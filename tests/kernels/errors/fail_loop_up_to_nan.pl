# args: v:d=[1e308]
# error: Range iterator outside integer range
# In a list the same range ends at 0.
use v5.36;
use PerCUDA;

sub steps :Kernel ($v) {
    my $end   = $v->[0] * 10 % 2;
    my $count = () = -2 .. $end;
    $count++ for 1 .. $end;    # <- error
    return $count;
}
