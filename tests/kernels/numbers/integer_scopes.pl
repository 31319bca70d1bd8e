# args: in:d=[7.5,-7.5,100,-1] out:d=zeros:4x8
# `use integer` is lexical: it does not reach into a helper, and it leaves functions and copies alone.
use v5.36;
use PerCUDA;

sub half ($v)       { $v / 2 }
sub whole_half ($v) { use integer; $v / 2 }

sub scopes :Kernel(size => 'in') ($in, $out) {
    my ($v, $row) = ($in->[$x], $out->[$x]);
    $row->[0] = whole_half($v) + $v / 4;
    use integer;
    $row->[1] = half($v);
    $row->[2] = $v;
    $row->[3] = sqrt 2;
    $row->[4] = $v == 7;
    $row->[5] = $v;
    $row->[5] /= 2;
    $row->[6] = abs $v;
    {
        no integer;
        $row->[7] = $v / 2;
    }
}
