# args: size=4
# args: size=6
use v5.36;
use PerCUDA;

sub completions ($size, $placed) {
    return 1 if @$placed == $size;
    my $count = 0;
    for my $column (0 .. $size - 1) {
        next if grep { $placed->[$_] == $column || abs($placed->[$_] - $column) == @$placed - $_ } keys @$placed;
        push @$placed, $column;
        $count += completions($size, $placed);
        pop @$placed;
    }
    return $count;
}

sub queens :Kernel ($size) {
    my $total = 0;
    for my $first (0 .. $size - 1) {    # <- parallel
        $total += completions($size, [$first]);
    }
    return $total;
}
