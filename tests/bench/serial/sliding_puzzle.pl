# args: limit=100
# A search through the positions of the 8-puzzle, which are strings and the keys of a hash.
use v5.36;
use PerCUDA;

sub sliding_puzzle :Kernel ($limit) {
    my @queue = ('12345678_');
    my %moves = ($queue[0] => 0);
    my $total = 0;
    while (@queue && $limit-- > 0) {
        my $board = shift @queue;
        my $gap   = index $board, '_';
        $total += $moves{$board};
        for my $from ($gap - 3, $gap + 3, $gap % 3 > 0 ? $gap - 1 : -1, $gap % 3 < 2 ? $gap + 1 : -1) {
            next if $from < 0 || $from > 8;
            my $next = $board;
            substr $next, $gap, 1, substr $board, $from, 1;
            substr $next, $from, 1, '_';
            next if exists $moves{$next};
            $moves{$next} = $moves{$board} + 1;
            push @queue, $next;
        }
    }
    return $total;
}
