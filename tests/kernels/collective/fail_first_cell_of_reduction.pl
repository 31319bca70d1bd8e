# args: in:i=iota:20011 sum:d=[0] top:C=[0]
# error: 4099 does not fit
use v5.36;
use PerCUDA;

sub summarise :Kernel(size => 'in') ($in, $sum, $top) {
    my $v = $in->[$x] % 4099 ? 1 : $in->[$x];
    $sum->[0] += 1 / ($x - 9000);
    $top->[0] = $v if $v > $top->[0];    # <- error
}
