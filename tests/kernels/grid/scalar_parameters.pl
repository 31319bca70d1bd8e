# args: out:d=zeros:4x3 offset=2 scale=0.5 big=18446744073709551615
# args: out:d=zeros:4x3 offset=-1.5 scale=3 big=-9223372036854775807
# Each cell gets its own copy of a scalar, and a parameter that is left out takes its default.
use v5.36;
use PerCUDA;

sub scalars :Kernel(size => 'out', dim => 1) ($out, $offset, $scale, $big, $extra = $scale * 4) {
    $offset += $x;
    $scale /= 4 if $x % 2;
    $out->[$x][0] = $offset * $scale;
    $out->[$x][1] = $big % 1000;
    $out->[$x][2] = $extra;
}
