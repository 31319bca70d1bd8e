# args: "MCMXCIV"
# args: "mmviii"
# or-error: not supported: `uc`
use strict;
use PerCUDA;

{
    my %value = qw(I 1 V 5 X 10 L 50 C 100 D 500 M 1000);

    sub from_roman :Kernel {
        my ($total, $last) = (0, 0);
        for my $letter (reverse split //, uc shift) {
            die "bad numeral $letter" unless exists $value{$letter};
            my $v = $value{$letter};
            $total += $v < $last ? -$v : $v;
            $last = $v if $v > $last;
        }
        return $total;
    }
}
