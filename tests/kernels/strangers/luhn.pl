# args: "49927398716"
# args: 1234567812345670
use PerCUDA;

sub luhn_ok :Kernel
{
    my @rev = reverse split //, $_[0];
    my ($sum1, $sum2, $i) = (0, 0, 0);
    for (my $i = 0; $i < @rev; $i += 2) {
        $sum1 += $rev[$i];
        last if $i == $#rev;
        $sum2 += 2 * $rev[$i+1] % 10 + int(2 * $rev[$i+1] / 10);
    }
    return ($sum1 + $sum2) % 10 == 0;
}
