# args: in:i=[0,5,18,20] out:d=zeros:4x3 exact:q=zeros:4
# A variable that starts as a small integer, and grows or turns into a fraction in a loop.
use v5.36;
use PerCUDA;

sub growth :Kernel(size => 'in') ($in, $out, $exact) {
    my ($factorial, $halved, $p, $q) = (1, 1024, 0, 1);
    for my $i (1 .. $in->[$x]) {
        $factorial *= $i;
        $halved /= 2;
        ($p, $q) = ($q, $p + $q) for 1 .. 3;
    }
    $exact->[$x]  = $factorial;
    $out->[$x][0] = $halved;
    $out->[$x][1] = $p;
    $out->[$x][2] = int($factorial % 1000003 / 7);
}
