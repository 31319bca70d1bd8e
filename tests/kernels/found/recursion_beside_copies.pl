# args: parents=[0,0,1,2,3] counts={"deep":0,"wide":2}
## no critic (RequireArgUnpacking)
use v5.36;
use PerCUDA;

sub root_of {
    return $_[1] if $_[0][ $_[1] ] == $_[1];
    return $_[0][ $_[1] ] = root_of($_[0], $_[0][ $_[1] ]);
}

sub fill ($queue, $n) { return $n ? unshift(@$queue, $n) + fill($queue, $n - 1) : 0 }

sub descend ($counts, $depth) { return $depth ? ++$counts->{deep} * 2 + descend($counts, $depth - 1) : 0 }

sub beside :Kernel ($parents, $counts) {
    my @roots = map { root_of($parents, $_) } sort { $b <=> $a } keys @$parents;
    my @queue = (5, 6);
    push @roots, $queue[0] + fill(\@queue, 3);
    return @roots, $counts->{wide} + descend($counts, 3);
}
