# args: rgb:S=iota:9x71x3 grey:S=zeros:9x71 pair:S=zeros:9x71x2
# args: rgb:C=iota:1x61x4 grey:C=zeros:1x61 pair:C=iota:1x61x3
use v5.36;
use PerCUDA;

sub records :Kernel(size => 'grey') ($rgb, $grey, $pair) {
    my ($r, $g, $b) = @{ $rgb->[$x][$y] };
    $grey->[$x][$y]    = int(0.299 * $r + 0.587 * $g + 0.114 * $b);
    $grey->[$x][$y]    = 7 if $grey->[$x][$y] % 5 == 0;
    $pair->[$x][$y][0] = $b;
    $pair->[$x][$y][1] = $r;
}
