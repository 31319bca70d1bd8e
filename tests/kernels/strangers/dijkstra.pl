# args: edges=[[0,1,7],[0,2,9],[0,5,14],[1,2,10],[1,3,15],[2,3,11],[2,5,2],[3,4,6],[4,5,9],[6,7,1]] source=0
use strict;
use warnings;
use PerCUDA;

use constant INF => 9**9**9;

sub dijkstra :Kernel {
    my ($edges, $source) = @_;
    my @adj;
    for (@$edges) {
        my ($u, $v, $w) = @$_;
        push @{ $adj[$u] }, [ $v, $w ];
        push @{ $adj[$v] }, [ $u, $w ];
    }
    my @dist = (INF) x @adj;
    my (@prev, @done);
    $dist[$source] = 0;
    my @queue = ($source);
    while (@queue) {
        @queue = sort { $dist[$a] <=> $dist[$b] } @queue;
        my $u = shift @queue;
        next if $done[$u]++;
        foreach my $edge (@{ $adj[$u] || [] }) {
            my ($v, $w) = @{$edge};
            if ((my $alt = $dist[$u] + $w) < $dist[$v]) {
                ($dist[$v], $prev[$v]) = ($alt, $u);
                push @queue, $v;
            }
        }
    }
    return \@dist, \@prev;
}
