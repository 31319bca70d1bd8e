# args: m:d=iota:150x150 out:d=zeros:150
use v5.36;
use PerCUDA;

# Loads under tests, bounds that differ between cells, and a loop in each arm of a branch.
sub symmetric :Kernel(size => 'out') ($m, $out) {
    my $sum = 0.1;
    if ($x % 2) {
        $sum += $_ <= $x ? $m->[$x][$_] : $m->[$_][$x] / 3 for 0 .. $#$m;
    }
    else {
        for my $k ($x + 1 .. $#$m) {
            $sum = $sum / 3 + $m->[$x][ $k + 1 ] if $k < $#$m;
        }
    }
    $out->[$x] = $sum;
}
