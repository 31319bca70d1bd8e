# args: in:d=[-2,0,3.5,12] out:d=zeros:4x4
# A do block yields its last statement's value, through branches; jumps inside expressions leave them.
## no critic (ProhibitReusedNames)
use v5.36;
use PerCUDA;

sub blocks :Kernel(size => 'in') ($in, $out) {
    my $v = $in->[$x];
    $out->[$x][0] = 1 + do { my $v = $v * 2; $v + 1 };
    $out->[$x][1] = do {
        if    ($v < 0) { -1 }
        elsif ($v > 5) { 0.5 }
        else           { $v }
    };
    for my $i (1 .. 5) {
        $i % 2 or next;
        $i > $v and do { $out->[$x][2] += 100; last };
        $out->[$x][2] += $i;
    }
    $out->[$x][3] = $v || return;
    $out->[$x][3] += 1;
}
