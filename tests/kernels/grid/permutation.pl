# args: slot:i=[4,2,0,3,1] in:d=[10,20,30,40,50] out:d=zeros:5 other:d=iota:5x2
# Only the data show that no two cells meet. Each reads what it has written, through a row that it chooses.
use v5.36;
use PerCUDA;

sub permute :Kernel(size => 'slot') ($slot, $in, $out, $other) {
    my $to  = $slot->[$x];
    my $row = $to % 2 ? $out : $other->[$to];
    $out->[$to] = $in->[$x];
    $row->[ $to % 2 ? $to : 1 ] += $out->[$to] / 3;
}
