# args: "rosettacode" "raisethysword"
# args: "" "abc"
use strict;
use PerCUDA;

sub minimum
{
    my @list = @{$_[0]};
    my $min = $list[0];
    foreach my $i (@list) { $min = $i if ($i < $min); }
    return $min;
}

sub levenshtein :Kernel
{
    my ($s1, $s2) = @_;
    my ($len1, $len2) = (length $s1, length $s2);
    return $len2 if ($len1 == 0);
    return $len1 if ($len2 == 0);

    my @mat;
    for (my $i = 0; $i <= $len1; ++$i) {
        for (my $j = 0; $j <= $len2; ++$j) {
            $mat[$i][$j] = 0;
            $mat[0][$j] = $j;
        }
        $mat[$i][0] = $i;
    }
    my @ar1 = split(//, $s1);
    my @ar2 = split(//, $s2);
    for (my $i = 1; $i <= $len1; ++$i) {
        for (my $j = 1; $j <= $len2; ++$j) {
            my $cost = ($ar1[$i-1] eq $ar2[$j-1]) ? 0 : 1;
            $mat[$i][$j] = minimum([$mat[$i-1][$j] + 1, $mat[$i][$j-1] + 1, $mat[$i-1][$j-1] + $cost]);
        }
    }
    return $mat[$len1][$len2];
}
