# args: n=20011 slots=257
# args: n=3001 slots=4001
# Many iterations store to one slot: the last wins, with //= the first, and an update that does not commute keeps its order.
## no critic (ProhibitAmbiguousNames)
use v5.36;
use PerCUDA;

sub scatter :Kernel ($n, $slots) {
    my @slot  = map { ($_ * $_ * 97 + $_ * 2203) % 100003 % $slots } 1 .. $n;
    my @last  = (-1) x $slots;
    my @mixed = (1) x $slots;
    my @first;
    $last[ $slot[$_] ] = $_ * 7919 % 10007 for 0 .. $#slot;
    $first[ $slot[$_] ] //= $_ for 0 .. $#slot;
    $mixed[ $slot[$_] ] = ($mixed[ $slot[$_] ] * 3 + $_) % 65521 for 0 .. $#slot;
    return (\@last, \@first, \@mixed);
}
