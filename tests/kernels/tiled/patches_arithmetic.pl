# args: in:d=[0,1,-2,2,2.0000000000000004,0.1,1e-310,5e-324,1e-290,1e-160,1e200,1.7e308,"Inf","-Inf","NaN",7,1e15] out:d=zeros:17 tests:l=zeros:17
use v5.36;
use PerCUDA;

# Quotients and comparisons that a GPU makes in cheaper ways, at the ends of the range.
sub arithmetic :Kernel(size => 'out') ($in, $out, $tests) {
    my $value  = $in->[$x];
    my $square = $value * $value;
    $out->[$x]   = $value / 3 / -0.7;
    $tests->[$x] = ($square < 4) + 2 * ($square <= 4) + 4 * ($square > 4) + 8 * ($square >= 4) + 16 * ($value < 1.5);
}
