# args: n=50
# Records with constant keys are rows too.
use v5.36;
use PerCUDA;

sub records :Kernel ($n) {
    my @points = map { { x => $_, y => $_ / 3 } } 1 .. $n;
    my $scale  = { by => 2 };
    my $total  = 0;
    $total += $_->{x} * $_->{y} * $scale->{by} for @points;    # <- parallel
    $_->{x}++ for @points;
    $_->{z} = 1 for @points[ 0 .. 9 ];
    return ($total, \@points);
}
