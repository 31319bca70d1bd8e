# args: 7 [0,1,4] [1,2,1.5] [0,2,3] [3,4,2] [2,3,8] [5,6,1] [4,0,9]
use v5.26;
use PerCUDA;

sub kruskal :Kernel {
    my ($n, @edges) = @_;
    my @parent = (0 .. $n - 1);
    my sub find {
        my ($v) = @_;
        $v = $parent[$v] = $parent[ $parent[$v] ] while $parent[$v] != $v;
        $v;
    }
    my $total = 0;
    my @tree = grep {
        my ($p, $q) = map { find($_) } $_->@[0, 1];
        $p != $q and do { $parent[$p] = $q; $total += $_->[2]; 1 };
    } sort { $a->[2] <=> $b->[2] } @edges;
    return ($total, @tree);
}
