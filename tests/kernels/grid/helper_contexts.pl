# args: in:i=[3,-1,0] out:d=zeros:3x8
# One helper, called for a list, for a scalar and for nothing.
## no critic (ProhibitAmbiguousNames)
use v5.36;
use PerCUDA;

sub both ($v)          { return ($v, $v + 1) }
sub when_positive ($v) { return if $v <= 0; return $v }
sub add ($p, $q, $r = 100, $s = $r + $p) { $p + $q + $r + $s }
sub mark ($row, $at)   { $row->[$at] = 42; return }

sub contexts :Kernel(size => 'in') ($in, $out) {
    my ($v, $row) = ($in->[$x], $out->[$x]);
    my $last = both($v);
    my ($first) = both($v);
    $row->[0] = $last * 10 + $first;
    $row->[1] = add(both($v));
    $row->[2] = add(both($v), both(7));
    $row->[3] = add(scalar both($v), 1);
    $row->[4] = when_positive($v) // -7;
    $row->[5] = both($v) * 2;
    mark($row, 6);
    my ($found) = when_positive($v);
    $row->[7] = defined $found;
}
