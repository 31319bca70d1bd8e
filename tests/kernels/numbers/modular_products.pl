# args: seed:q=[1,123456789,2147483646] out:Q=zeros:3x3
# Random number generators and modular powers, whose products need all of 64 bits.
use v5.36;
use PerCUDA;

sub generators :Kernel(size => 'seed') ($seed, $out) {
    my ($lehmer, $linear) = ($seed->[$x], $seed->[$x]);
    for (1 .. 20) {
        $lehmer = $lehmer * 48271 % 2147483647;
        $linear = ($linear * 1664525 + 1013904223) & 0xFFFF_FFFF;
    }
    my ($power, $base) = (1, $seed->[$x]);
    for (my $n = 1000003; $n; $n >>= 1) {
        $power = $power * $base % 4294967291 if $n & 1;
        $base  = $base * $base % 4294967291;
    }
    ($out->[$x][0], $out->[$x][1], $out->[$x][2]) = ($lehmer, $linear, $power);
}
