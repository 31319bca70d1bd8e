# args: n=20
# Dijkstra's algorithm on a random graph: lists of pairs, and a binary heap in helpers.
use v5.36;
use PerCUDA;

sub heap_add ($heap, $entry) {
    my $at = @$heap;
    while ($at > 0) {
        my $parent = ($at - 1) >> 1;
        last if $heap->[$parent][0] <= $entry->[0];
        $heap->[$at] = $heap->[$parent];
        $at = $parent;
    }
    $heap->[$at] = $entry;
    return;
}

sub heap_take ($heap) {
    my $top   = $heap->[0];
    my $entry = pop @$heap;
    return $top if !@$heap;
    my $at = 0;
    while ((my $child = 2 * $at + 1) < @$heap) {
        $child++ if $child < $#$heap && $heap->[ $child + 1 ][0] < $heap->[$child][0];
        last     if $entry->[0] <= $heap->[$child][0];
        $heap->[$at] = $heap->[$child];
        $at = $child;
    }
    $heap->[$at] = $entry;
    return $top;
}

sub shortest_paths :Kernel ($n) {
    my @edges;
    my $state = 1;
    for my $from (0 .. $n - 1) {
        for (1 .. 6) {
            $state = $state * 48_271 % 2_147_483_647;
            push $edges[$from]->@*, [ $state % $n, 1 + ($state >> 20) ];
        }
    }
    my @distance = (0);
    my @heap     = ([ 0, 0 ]);
    my $total    = 0;
    while (@heap) {
        my ($so_far, $node) = heap_take(\@heap)->@*;
        next if $so_far > $distance[$node];
        $total += $so_far;
        for my $edge ($edges[$node]->@*) {
            my ($to, $length) = @$edge;
            next if defined $distance[$to] && $distance[$to] <= $so_far + $length;
            $distance[$to] = $so_far + $length;
            heap_add(\@heap, [ $distance[$to], $to ]);
        }
    }
    return $total;
}
