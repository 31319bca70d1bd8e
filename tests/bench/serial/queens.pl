# args: n=6
# The ways to place n queens: recursion and backtracking.
use v5.36;
use PerCUDA;

sub place ($n, $row, $columns, $rising, $falling) {
    return 1 if $row == $n;
    my $ways = 0;
    for my $column (0 .. $n - 1) {
        my ($up, $down) = ($row + $column, $row - $column + $n);
        next if $columns->[$column] || $rising->[$up] || $falling->[$down];
        $columns->[$column] = $rising->[$up] = $falling->[$down] = 1;
        $ways += place($n, $row + 1, $columns, $rising, $falling);
        $columns->[$column] = $rising->[$up] = $falling->[$down] = 0;
    }
    return $ways;
}

sub queens :Kernel ($n) {
    return place($n, 0, [ (0) x $n ], [ (0) x (2 * $n) ], [ (0) x (2 * $n) ]);
}
