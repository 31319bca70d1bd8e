# args: in:d=[0.1,2049,2051,65504,65519.9,1e-7,2.9e-8,-0.33333,1.00048828125001] half:f16=zeros:9 seen:d=zeros:9x2
# A store to f16 rounds once, to even, down among the subnormals too.
use v5.36;
use PerCUDA;

sub halves :Kernel(size => 'in') ($in, $half, $seen) {
    $half->[$x] = $in->[$x];
    $seen->[$x][0] = $half->[$x];
    $half->[$x] /= 3;
    $seen->[$x][1] = $half->[$x] * 3;
    $half->[$x] = $x;
}
