# args: n=9
use v5.36;
use PerCUDA;

# Inner loops that leave their arrays at either end, or whose rows do not exist yet.
sub edges :Kernel ($n) {
    my @short = ( 1, 2, 3 );
    my ( $past, $before ) = ( 0, 0 );
    $past   += ( $short[$_]       // 0 ) * $_ for 0 .. $n;
    $before += ( $short[ $_ - 2 ] // 0 ) * $_ for 0 .. $n - 5;
    $short[$_] = $short[ $_ - 1 ] + $_ for 2 .. $n;

    my @table;
    for my $i ( 0 .. $n ) {
        $table[$i][$_] = ( $table[$i][ $_ + 1 ] // $i ) + $_ for 0 .. $n - $i;
    }
    my @rows = ( \@short, \@short );
    $rows[0][$_] = $rows[1][ $_ - 1 ] + 1 for 1 .. $n + 3;
    return [ $past, $before, \@short, \@table ];
}
