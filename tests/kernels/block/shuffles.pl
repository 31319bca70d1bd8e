# Each kind of shuffle, at each width, gives the value of the lane that CUDA names.
# args: out:q=zeros:128 by=3
# args: out:q=zeros:128 by=21
# reference: interp
use v5.36;
use PerCUDA ':block';

sub expect ($got, $lane) {
    my $wanted = $x - lane() + $lane;
    die "$got is not $wanted\n" if $got != $wanted;
    return;
}

sub shuffles :Kernel(size => 'out', block => [64]) ($out, $by) {
    my $lane = lane();
    for (my $width = 32; $width >= 1; $width >>= 1) {
        my $first = $lane - $lane % $width;
        my $end   = $first + $width;
        expect(shuffle($x, -$by, $width),                  $first + -$by % $width);
        expect(shuffle_up($x + 0.5, $by, $width) - 0.5,    $lane - $by >= $first ? $lane - $by : $lane);
        expect(-shuffle_down(-$x * 2**40, $by, $width) / 2**40, $lane + $by < $end ? $lane + $by : $lane);
        expect(~shuffle_xor(~$x, $by, $width),             ($lane ^ $by) < $end ? $lane ^ $by : $lane);
    }
    die "the ballot is wrong\n" if ballot($lane % 4 == 3) != 0x8888_8888;
    $out->[$x] = ballot($x > 40 + $by) + shuffle($x > 70, 31);
}
