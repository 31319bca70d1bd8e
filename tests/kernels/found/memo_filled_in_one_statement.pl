# args: n=9 grid=[[1,1],[0,1]]
use v5.36;
use PerCUDA;

sub fibonacci ($memo, $n) {
    return $n if $n < 2;
    return ($memo->[ $n - 2 ] //= fibonacci($memo, $n - 2)) + ($memo->[ $n - 1 ] //= fibonacci($memo, $n - 1));
}

sub clear {    ## no critic (RequireArgUnpacking)
    no warnings 'recursion';
    die "three arguments\n" if @_ != 3;
    my ($cells, $at, $colour) = @_;
    return if ($cells->[$at] // -1) != $colour;
    $cells->[$at] = 7;
    return clear($cells, $at + 1, $colour);
}

sub both :Kernel ($n, $grid) {
    clear($grid->[0], 0, $grid->[0][0]);
    return fibonacci([], $n);
}
