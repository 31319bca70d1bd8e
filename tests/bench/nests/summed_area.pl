# A summed-area table: each cell is the sum of the picture above it and to its left.
# args: picture:d=iota:7x9 table:d=zeros:7x9
# bench: picture:d=random:5900x6100 table:d=zeros:5900x6100
use v5.36;
use PerCUDA;

sub summed_area :Kernel ($picture, $table) {
    for my $i (0 .. $#$picture) {
        for my $j (0 .. $#{ $picture->[0] }) {
            my $sum = $picture->[$i][$j];
            $sum += $table->[ $i - 1 ][$j]       if $i > 0;
            $sum += $table->[$i][ $j - 1 ]       if $j > 0;
            $sum -= $table->[ $i - 1 ][ $j - 1 ] if $i > 0 && $j > 0;
            $table->[$i][$j] = $sum;
        }
    }
    return;
}
