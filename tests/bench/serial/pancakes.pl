# args: n=5
# The prefix reversals that bring 0 to the front, summed over all permutations: copies, slices and swaps.
use v5.36;
use PerCUDA;

sub pancakes :Kernel ($n) {
    my @order = 0 .. $n - 1;
    my @count = (0) x $n;
    my ($flips, $level) = (0, 1);
    while ($level < $n) {
        if ($count[$level] == $level) {
            $count[ $level++ ] = 0;
            next;
        }
        my $other = $level % 2 ? $count[$level] : 0;
        @order[ $other, $level ] = @order[ $level, $other ];
        $count[$level]++;
        $level = 1;

        my @stack = @order;
        while (my $top = $stack[0]) {
            @stack[ 0 .. $top ] = reverse @stack[ 0 .. $top ];
            $flips++;
        }
    }
    return $flips;
}
