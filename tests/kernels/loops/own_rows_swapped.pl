# args: n=6
use v5.36;
use PerCUDA;

sub middles :Kernel ($n) {
    my @middle;
    for my $size (1 .. $n) {    # <- parallel
        my ($row, $next) = ([1], []);
        for my $level (1 .. $size) {
            $next->[$_] = ($row->[$_] // 0) + ($_ ? $row->[ $_ - 1 ] : 0) for 0 .. $level;
            ($row, $next) = ($next, $row);
        }
        unshift @$row, -1;
        splice @$row, 1, 1, 7, 8;
        $middle[ $size - 1 ] = $row->[ @$row / 2 ] + $row->[2];
    }
    return @middle;
}
