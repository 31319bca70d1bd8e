# args: "PELICANSCOELA" "COELACANTH"
use PerCUDA;

$MATCH    =  1;
$MISMATCH = -1;
$GAP      = -1;

sub local_alignment :Kernel {
    my ($seq1, $seq2) = @_;
    my @matrix;
    for (my $j = 0; $j <= length($seq1); $j++) {
        $matrix[0][$j]{score}   = 0;
        $matrix[0][$j]{pointer} = "none";
    }
    for (my $i = 1; $i <= length($seq2); $i++) {
        $matrix[$i][0]{score}   = 0;
        $matrix[$i][0]{pointer} = "none";
    }
    my ($max_i, $max_j, $max_score) = (0, 0, 0);
    for (my $i = 1; $i <= length($seq2); $i++) {
        for (my $j = 1; $j <= length($seq1); $j++) {
            my $same = substr($seq1, $j-1, 1) eq substr($seq2, $i-1, 1);
            my ($best, $from) = (0, "none");
            my $try = $matrix[$i-1][$j-1]{score} + ($same ? $MATCH : $MISMATCH);
            ($best, $from) = ($try, "diagonal") if $try > $best;
            $try = $matrix[$i-1][$j]{score} + $GAP;
            ($best, $from) = ($try, "up") if $try > $best;
            $try = $matrix[$i][$j-1]{score} + $GAP;
            ($best, $from) = ($try, "left") if $try > $best;
            $matrix[$i][$j] = { score => $best, pointer => $from };
            ($max_i, $max_j, $max_score) = ($i, $j, $best) if $best > $max_score;
        }
    }
    my ($i, $j, $steps) = ($max_i, $max_j, 0);
    until ($matrix[$i][$j]{pointer} eq "none") {
        my $way = $matrix[$i][$j]{pointer};
        $i-- unless $way eq "left";
        $j-- unless $way eq "up";
        $steps++;
    }
    return ($max_score, $steps, $i, $j);
}
