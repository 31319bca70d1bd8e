# args: [1,-12,0,-42] [1,-3]
use strict;
use PerCUDA;

sub poly_div :Kernel
{
    my @n = @{ shift() };
    my @d = @{ +shift };
    my @q = ();
    return (0, \@n) if scalar(@n) < scalar(@d);
    while ( scalar(@n) >= scalar(@d) ) {
        my $piv = $n[0]/$d[0];
        push @q, $piv;
        $n[$_] -= $d[$_] * $piv foreach ( 0 .. $#d );
        shift @n;
    }
    return ( \@q, \@n );
}
