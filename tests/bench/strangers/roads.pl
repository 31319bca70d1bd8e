# Reads a road map, and finds the shortest routes from several depots with a binary heap.
use v5.36;
srand 5;
my ($side, $map) = (120, '');
for my $r (0 .. $side - 1) { for my $c (0 .. $side - 1) {
    $map .= sprintf "n%d -- n%d : %d\n", $r * $side + $c, $r * $side + $c + 1, 1 + rand 20 if $c + 1 < $side;
    $map .= sprintf "n%d -- n%d : %d\n", $r * $side + $c, ($r + 1) * $side + $c, 1 + rand 20 if $r + 1 < $side;
} }
my @roads;
for (split /\n/, $map) {
    /^n(\d+) -- n(\d+) : (\d+)$/ or die "bad line: $_";
    push $roads[$1]->@*, { to => $2, length => $3 };
    push $roads[$2]->@*, { to => $1, length => $3 };
}
sub heap_push ($heap, $item) {
    push @$heap, $item;
    my $i = $#$heap;
    while ($i > 0) {
        my $parent = int(($i - 1) / 2);
        last if $heap->[$parent][0] <= $heap->[$i][0];
        @$heap[ $i, $parent ] = @$heap[ $parent, $i ];
        $i = $parent;
    }
}
sub heap_pop ($heap) {
    my $top = $heap->[0];
    my $last = pop @$heap;
    return $top if !@$heap;
    $heap->[0] = $last;
    my $i = 0;
    while (1) {
        my ($l, $r, $m) = (2 * $i + 1, 2 * $i + 2, $i);
        $m = $l if $l < @$heap && $heap->[$l][0] < $heap->[$m][0];
        $m = $r if $r < @$heap && $heap->[$r][0] < $heap->[$m][0];
        last if $m == $i;
        ($heap->[$i], $heap->[$m]) = ($heap->[$m], $heap->[$i]);
        $i = $m;
    }
    return $top;
}
for my $depot (map { $_ * 701 } 0 .. 19) {
    my (@distance, @heap);
    $distance[$depot] = 0;
    heap_push(\@heap, [ 0, $depot ]);
    while (@heap) {
        my ($d, $node) = heap_pop(\@heap)->@*;
        next if $d > $distance[$node];
        for my $road ($roads[$node]->@*) {
            my $new = $d + $road->{length};
            next if defined $distance[ $road->{to} ] && $distance[ $road->{to} ] <= $new;
            $distance[ $road->{to} ] = $new;
            heap_push(\@heap, [ $new, $road->{to} ]);
        }
    }
    my $sum = 0; $sum += $_ for @distance;
    printf "depot %5d: mean %.2f\n", $depot, $sum / @distance;
}
