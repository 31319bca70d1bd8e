# args: 2024 "Feb" 29
# args: 1969 "Jul" 20
use strict;
use POSIX;
use PerCUDA;

my @names = qw(Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec);
my %month = map { $names[$_] => $_ + 1 } 0 .. $#names;

sub weekday :Kernel {
    my ($year, $name, $day) = @_;
    my $m = $month{$name} or die "no such month: $name\n";
    if ($m < 3) { $m += 12; $year-- }
    my $n = ($day + floor(13 * ($m + 1) / 5) + $year + floor($year / 4) - floor($year / 100) + floor($year / 400)) % 7;
    return $n, (qw(Sat Sun Mon Tue Wed Thu Fri))[$n];
}
