# args: n=0
# args: n=1
# args: n=2
# args: n=3
# args: n=4
# One variable holds a number, text, an array or nothing, as the path decides.
## no critic (ProhibitCascadingIfElse)
use v5.36;
use PerCUDA;

sub choose :Kernel ($n) {
    my $value;
    if    ($n == 1) { $value = 2.5 }
    elsif ($n == 2) { $value = 'two' }
    elsif ($n == 3) { $value = [ $n, [$n] ] }
    elsif ($n == 4) { $value = (1 << 62) + $n }
    return ($value, defined $value, !!$value, ref $value ? scalar @$value : -1);
}
