# args: in:i=[3,-1] out:d=zeros:2x4
# `$_[0]` is the caller's variable or element; a signature's parameter is a copy.
## no critic (RequireArgUnpacking)
use v5.36;
use PerCUDA;

sub bump { $_[0] += 1; return }
sub swap { ($_[0], $_[1]) = ($_[1], $_[0]); return }
sub spoil ($v) { $v = 99; return }

sub callers :Kernel(size => 'in') ($in, $out) {
    my ($p, $q) = ($in->[$x], 0.5);
    bump($p);
    spoil($p);
    swap($p, $q);
    ($out->[$x][0], $out->[$x][1]) = ($p, $q);
    bump($out->[$x][2]);
    spoil($out->[$x][3]);
}
