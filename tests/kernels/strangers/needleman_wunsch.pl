# args: "GCATGCTTAGC" "GATTACAAGC"
use strict;
use warnings;
use PerCUDA;

my $GAP = -2;
my %score = (
    A => { A =>  2, C => -1, G =>  1, T => -1 },
    C => { A => -1, C =>  2, G => -1, T =>  1 },
    G => { A =>  1, C => -1, G =>  2, T => -1 },
    T => { A => -1, C =>  1, G => -1, T =>  2 },
);

sub global_score :Kernel {
    my $seq1 = shift;
    my $seq2 = shift;
    my @F;
    $F[$_][0] = $GAP * $_ for 0 .. length($seq1);
    $F[0][$_] = $GAP * $_ for 0 .. length($seq2);
    for my $i (1 .. length($seq1)) {
        my $letter1 = substr($seq1, $i - 1, 1);
        for my $j (1 .. length($seq2)) {
            my $letter2 = substr($seq2, $j - 1, 1);
            my $diag = $F[$i-1][$j-1] + $score{$letter1}{$letter2};
            my $up   = $F[$i-1][$j] + $GAP;
            my $left = $F[$i][$j-1] + $GAP;
            ($F[$i][$j]) = sort { $b <=> $a } $diag, $up, $left;
        }
    }
    return $F[-1][-1];
}
