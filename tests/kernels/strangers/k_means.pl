# args: points=[[1,1],[1.5,2],[3,4],[5,7],[3.5,5],[4.5,5],[3.5,4.5]] "k" 2 "rounds" 5
# or-error: not supported: `each`
use strict;
use warnings;
use List::Util qw(reduce sum);
use PerCUDA;

sub distance {
    my ($p, $q) = @_;
    sum map { ($p->[$_] - $q->[$_])**2 } keys @$p;
}

sub k_means :Kernel {
    my ($points, %opt) = @_;
    my $k = $opt{k} // 3;
    my @centres = map { [@$_] } @{$points}[ 0 .. $k - 1 ];
    for (1 .. $opt{rounds} || 10) {
        my @members = map { [] } @centres;
        for my $p (@$points) {
            my $nearest = reduce { distance($p, $centres[$b]) < distance($p, $centres[$a]) ? $b : $a } 0 .. $#centres;
            push @{ $members[$nearest] }, $p;
        }
        while (my ($i, $group) = each @members) {
            next unless @$group;
            $centres[$i] = [ map { my $d = $_; sum(map { $_->[$d] } @$group) / @$group } 0, 1 ];
        }
    }
    return @centres;
}
