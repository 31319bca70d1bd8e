# args: in:i=[0,1,2,3] out:d=zeros:4x5
# Arrays from outside the kernel: variables, references and list constants.
use v5.36;
use PerCUDA;
use constant PRIMES => (2, 3, 5, 7);
use constant TABLE  => [ 0.5, 1.5, 2.5, 3.5 ];

my @SQUARES = (0, 1, 4, 9);
my $STEPS   = [ [ 1, 0 ], [ 0, -1 ] ];
my ($SCALE, $SHIFT) = (2, 1 << 4);

sub look_up :Kernel(size => 'in') ($in, $out) {
    my $v = $in->[$x];
    $out->[$x][0] = $SQUARES[$v] * $SCALE + $SHIFT + @SQUARES;
    $out->[$x][1] = TABLE->[$v];
    $out->[$x][2] = $STEPS->[ $v % 2 ][1];
    $out->[$x][3] += $_ * $v for PRIMES;
    $out->[$x][4] = (PRIMES)[$v];
}
