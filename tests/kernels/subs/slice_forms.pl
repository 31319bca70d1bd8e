# args: v=[10,20,30] n=0
# Slices past the end, of an empty list, in scalar context, and as targets with too few values.
use v5.36;
use PerCUDA;

sub slices :Kernel ($v, $n) {
    my @past     = @$v[ 1, 5, -1 ];
    my @of_none  = (1 .. $n)[ 0, 1 ];
    my @of_some  = (@$v)[ 2, 7 ];
    my $final    = @$v[ 0, 1 ];
    my @assigned = @$v;
    @assigned[ 4, 0, 1 ] = (1, 2);
    my ($p, $q);
    my $count = ($p, $q) = @$v;
    my @twice = (my @copy = @$v[ 2, 2 ]);
    return (\@past, \@of_none, \@of_some, $final, \@assigned, $count, $p, $q, \@twice, \@copy);
}
