# args: in:i=[-250,-100,-7,0,1,2,9,10,11,64,99,100,101,999,1000,77,13] kind:i=zeros:17 flags:C=iota:17
# args: in:d=[-0.5,0.5,9.99,10.01,99.5,1e9,-1e9] kind:d=zeros:7 flags:C=zeros:7
# if, elsif, else, unless, statement modifiers and early returns, with neighbouring cells on different paths.
## no critic (ProhibitCascadingIfElse, ProhibitNegativeExpressionsInUnlessAndUntilConditions)
use v5.36;
use PerCUDA;

sub classify :Kernel(size => 'in') ($in, $kind, $flags) {
    my $v = $in->[$x];
    return if $v == 77;

    if ($v < 0) {
        $kind->[$x] = -1;
        return unless $v > -100;
        $kind->[$x] -= 10;
    }
    elsif ($v == 0) { $kind->[$x] = 5 }
    elsif ($v < 10) { $kind->[$x] = $v * 2 }
    elsif ($v < 100) {
        unless ($v % 2) { $kind->[$x] = 20 }
        elsif  ($v > 12) { $kind->[$x] = 21 }
        else             { $kind->[$x] = 22 }
    }
    else {
        if ($v >= 1000) { return; }
        $kind->[$x] = 30;
    }

    my $bits = 128;
    $bits += 1 if $v > 5;
    $bits += 2 unless $v % 3;
    $bits += 4 if $v >= 1 and not $v > 64;
    $v < 2 or $bits += 8;
    $v > 10 and $bits += 16;
    $flags->[$x] = $bits;
}
