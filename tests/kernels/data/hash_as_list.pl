# args: ages={"ann":31,"bob":27,"cy":40}
# `each` goes through a hash once, `keys` starts it again, and a hash may be a list.
use v5.36;
use PerCUDA;

sub total (%named) { my $sum = 0; $sum += $_ for values %named; return $sum }

sub walk :Kernel ($ages) {
    my ($sum, $letters) = (0, 0);
    my $first = each %$ages;
    keys %$ages;
    while (my ($name, $age) = each %$ages) {
        $sum     += $age;
        $letters += length $name;
    }
    my %by_age = reverse %$ages;
    my @flat   = (%$ages, 1);
    return $sum, $letters, $by_age{27}, scalar @flat, total(%$ages, dee => 2), { %$ages, map { (uc, 1) } keys %$ages };
}
