# args: edges=[[1,2],[3],[3,4],[],[0,5],[]]
use v5.36;
use PerCUDA;
use List::Util qw(sum0);

sub closeness :Kernel ($edges) {
    my @totals;
    for my $source (keys @$edges) {    # <- parallel
        my @distance;
        my @queue = ([ $source, 0 ]);
        $distance[$source] = 0;
        while (my $next = shift @queue) {
            my ($node, $far) = @$next;
            for my $other (@{ $edges->[$node] }) {
                next if defined $distance[$other];
                $distance[$other] = $far + 1;
                push @queue, [ $other, $far + 1 ];
            }
        }
        push @totals, sum0 grep {defined} @distance;
    }
    return @totals;
}
