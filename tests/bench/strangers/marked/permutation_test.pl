# The p-value of a difference in means, by shuffling the labels.
use strict; use warnings;
use List::Util qw(sum);
use PerCUDA;

sub mean { return sum(@_) / @_ }

sub fisher_yates {
    my $deck = shift;
    my $i    = @$deck;
    while (--$i) {
        my $j = int rand($i + 1);
        @$deck[ $i, $j ] = @$deck[ $j, $i ];
    }
}

sub p_value :Kernel {
    my ($treated, $control, $rounds) = @_;
    my $observed = abs(mean(@$treated) - mean(@$control));
    my $extreme  = 0;
    for (1 .. $rounds) {
        my @pooled = (@$treated, @$control);
        fisher_yates(\@pooled);
        my @first = splice @pooled, 0, scalar @$treated;
        $extreme++ if abs(mean(@first) - mean(@pooled)) >= $observed;
    }
    return ($extreme + 1) / ($rounds + 1);
}

my $n = shift // 300;
srand 5;
printf "p = %.12g\n", p_value([ map { 0.05 + rand } 1 .. 60 ], [ map {rand} 1 .. 70 ], $n);
