# args: m:d=iota:301x37 mean:d=zeros:37 spread:d=zeros:37
# args: m:s=iota:9x3 mean:f=zeros:3 spread:d=zeros:3
use v5.36;
use PerCUDA;

# The second loop needs what the first has found, and the first accumulates in an element.
sub columns :Kernel(size => 'mean') ($m, $mean, $spread) {
    $mean->[$x] += $m->[$_][$x] / 7 for 0 .. $#$m;
    return if $x % 5 == 3;
    my $middle = $mean->[$x] / @$m;
    my $sum    = 0;
    $sum += ($m->[$_][$x] - $middle)**2 for 0 .. $#$m;
    $spread->[$x] = sqrt $sum;
}
