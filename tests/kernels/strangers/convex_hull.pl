# args: {"x":16,"y":3} {"x":12,"y":17} {"x":0,"y":6} {"x":-4,"y":-6} {"x":16,"y":6} {"x":16,"y":-7} {"x":5,"y":2} {"x":-3,"y":15}
use strict;
use warnings;
use PerCUDA;

sub ccw {
    my ($p, $q, $r) = @_;
    ($q->{x} - $p->{x}) * ($r->{y} - $p->{y}) > ($q->{y} - $p->{y}) * ($r->{x} - $p->{x});
}

sub half {
    my @h;
    for my $pt (@_) {
        pop @h while @h >= 2 and not ccw(@h[-2, -1], $pt);
        push @h, $pt;
    }
    $#h--;
    return @h;
}

sub hull :Kernel {
    my @p = sort { $$a{x} <=> $$b{x} || $$a{y} <=> $$b{y} } @_;
    return half(@p), half(reverse @p);
}
