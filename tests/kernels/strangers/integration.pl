# args: 0 2 50
# tolerance: 1e-12
use strict;
use warnings;
use PerCUDA;

sub simpson(&$$$) {
    my ($f, $from, $to, $n) = @_;
    my $h = ($to - $from) / $n;
    my $sum = $f->($from) + $f->($to);
    $sum += ($_ % 2 ? 4 : 2) * $f->($from + $_ * $h) for 1 .. $n - 1;
    return $sum * $h / 3;
}

sub bell { exp(-$_[0] * $_[0]) }

sub integrals :Kernel {
    my ($from, $to, $n) = @_;
    my $scale = 3;
    my $cubic = simpson { $scale * $_[0]**3 } $from, $to, $n;
    return $cubic, &simpson(\&bell, $from, $to, $n);
}
