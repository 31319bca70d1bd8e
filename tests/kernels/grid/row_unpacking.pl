# args: points:d=[[1,2,2],[0.5,-3,4]] out:d=zeros:2x3
# args: points=[[1,2,2],[0,3,4]] out=zeros:2x3
# A row, or a local array, is a list of scalars.
use v5.36;
use PerCUDA;

sub unpack_rows :Kernel(size => 'points', dim => 1) ($points, $out) {
    my ($east, $north, $up) = @{ $points->[$x] };
    my ($first, undef, undef, $fourth) = $points->[$x]->@*;
    my @pair = ($north, $up);
    my ($near, $far) = @pair;
    $out->[$x][0] = sqrt($east**2 + $north**2 + $up**2);
    $out->[$x][1] = $fourth // $first;
    $out->[$x][2] = $far - $near;
}
