# args: s="hello" empty=""
# substr and index at and past the ends, and how text compares and counts as true.
## no critic (ProhibitMismatchedOperators)
use v5.36;
use PerCUDA;

sub edges :Kernel ($s, $empty) {
    my @parts  = (substr($s, -3), substr($s, 1, -1), substr($s, 3, 99), substr($s, -9, 6));
    my @sizes  = map { length } substr($s, 5), substr($s, 3, -4), $empty, undef, -125;
    my @places = (index($s, 'l', 3), index($s, $empty, 99), index($s, 'h', -5), rindex($s, 'l'), rindex($s, 'l', 1));
    my @order  = ($s lt 'help', $s gt 'hell', 'Z' cmp $s, 10 lt 9, 15 eq '15', "\xFF" cmp 'a');
    my @truth  = map { $_ ? 1 : 0 } $empty, '0', '0.0', '00', ' ', substr(105, 1, 1);
    return (\@parts, \@sizes, \@places, \@order, \@truth, ord $empty, ord "\xE9", ord 75);
}
