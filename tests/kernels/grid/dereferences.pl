# args: a:i=[3,5,8] m:d=[[1,2,3,4,5],[6.5,7,8,9,10],[11,12,13.25,14,15]] out:d=zeros:3x14
# args: a=[-4,9,2,6] m=[[1,-2],[30,4],[5,60],[0.5,8]] out=zeros:4x14
# Each spelling of an element, a last index and a length, with parameters taken by shift.
## no critic (RequireArgUnpacking, RequireNegativeIndices)
use v5.36;
use PerCUDA;

sub spellings :Kernel(size => 'a') {
    my $a   = shift;
    my $m   = shift @_;
    my $out = shift;

    my $row    = $m->[$x];
    my $result = $$out[$x];
    my $length = @$row;

    $$result[0]       = $$a[0] - $$a[$x];
    ${$result}[1]     = ${$a}[0] * ${$a}[$x];
    $out->[$x]->[2]   = $m->[$x]->[1];
    $$out[$x][3]      = $$m[$x][0] + $$m[0]->[1];
    ${ $out->[$x] }[4] = ${ $m->[$x] }[1] - ${ ${$m}[1] }[0];
    $result->[5]      = $#$a * 10 + $#{$row};
    $result->[6]      = $#{ $m->[$x] } - $x;
    $result->[7]      = scalar @{ $m->[0] };
    $result->[8]      = scalar(@$m) * 100 + @{$row};
    $result->[9]      = $a->@* - $x;
    $result->[10]     = $m->[$x]->@* * 2;
    $result->[11]     = $a->$#* * 10 + $m->[$x]->$#*;
    $result->[12]     = $row->[$row->$#*] + $$row[$#$row - 1];
    $result->[$#$result] = $row->[$length - 1] / $length;
}
