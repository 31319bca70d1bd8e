# args: links=[[1,2],[3],[0,3,4],[],[5,1],[0]] n=6
# args: links=[[1],[0]] n=90
use v5.36;
use PerCUDA;
use List::Util qw(sum);

sub searches :Kernel ($links, $n) {
    my (@distances, @kept);
    for my $start (0 .. $#$links) {    # <- parallel
        my %distance = ($start => 0);
        my @queue    = ($start);
        while (@queue) {
            my $node = shift @queue;
            for my $next (@{ $links->[$node] }) {
                next if exists $distance{$next};
                $distance{$next} = $distance{$node} + 1;
                push @queue, $next;
            }
        }
        push @distances, 100 * keys(%distance) + sum values %distance;
    }
    for my $i (0 .. $n - 1) {    # <- parallel
        my %weight;
        $weight{ $_ * $_ % 61 - 30 } += 0.5 for 0 .. $i;
        delete $weight{ $i - 29 };
        $kept[$i] = sum map { $weight{$_} // -1 } -30 .. 30;
    }
    return (\@distances, \@kept);
}
