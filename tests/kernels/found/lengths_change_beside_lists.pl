# args: v=[1,2,3,0,0] graph=[[1,2],[2]] back=2
use v5.36;
use List::Util qw(sum0);
use PerCUDA;

sub beside :Kernel ($v, $graph, $back) {
    for my $item (reverse @$v) {
        last if $item;
        pop @$v;
    }
    push @$v, @$v[ -$back .. -1 ];
    push @$v, $_ + 1 for @$v[ 0 .. $back ];
    my $end = @$v;
    $v->[ $end++ ] = $_ for sort { $a <=> $b } @$v;
    return scalar(grep { $_ } @{ $graph->[2] }), sum0(@{ $graph->[3] });
}
