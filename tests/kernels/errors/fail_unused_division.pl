# args: in:d=[2,0] out:d=zeros:2
# error: Illegal division by zero
# Perl dies even though nothing reads the quotient.
use v5.36;
use PerCUDA;

sub inverse ($v) {
    return 1 / $v;    # <- error
}

sub broken :Kernel(size => 'in') ($in, $out) {
    my $unused = inverse($in->[$x]);
    $out->[$x] = 1;
}
