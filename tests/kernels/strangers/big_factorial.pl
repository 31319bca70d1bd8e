# args: 30
use strict;
use PerCUDA;

sub factorial_digits :Kernel {
    my $n = shift;
    my @d = (1);
    for my $m (2 .. $n) {
        my $carry = 0;
        foreach my $digit (@d) {
            $carry += $digit * $m;
            $digit = $carry % 10000;
            $carry = int($carry / 10000);
        }
        while ($carry) { $d[@d] = $carry % 10000; $carry = int($carry / 10000) }
    }
    print $d[-1];
    printf "%04d", $_ for reverse @d[0 .. $#d - 1];
    print "\n";
    return scalar @d;
}
