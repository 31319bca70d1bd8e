# How often five cards make each kind of hand.
use v5.36;
use List::Util qw(shuffle uniq);
use PerCUDA;

my %NAME = (41 => 'four of a kind', 32 => 'full house', 311 => 'three of a kind', 221 => 'two pairs', 2111 => 'pair');

sub kind_of (@hand) {
    my %of_rank;
    $of_rank{ substr $_, 0, 1 }++ for @hand;
    my $pattern = join '', sort { $b <=> $a } values %of_rank;
    return $NAME{$pattern} if exists $NAME{$pattern};
    return 1 == uniq(map { substr $_, 1 } @hand) ? 'flush' : 'nothing';
}

sub odds :Kernel ($deals) {
    my @deck = map { my $suit = $_; map {"$_$suit"} 2 .. 9, qw(T J Q K A) } qw(c d h s);
    my %seen;
    for (1 .. $deals) {
        my @shuffled = shuffle @deck;
        $seen{ kind_of(@shuffled[ 0 .. 4 ]) }++;
    }
    return %seen;
}

my $n = shift // 500;
srand 10;
my %seen = odds($n);
say "$_: $seen{$_}" for sort keys %seen;
