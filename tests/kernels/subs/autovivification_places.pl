# args: n=2
# Which uses of an undefined reference make an array or a hash, and which leave it alone.
use v5.36;
use PerCUDA;

sub places :Kernel ($n) {
    my ($looped, $read, $deep, $keyed, $popped, $tested, $sized);
    $_++ for @$looped;
    my $nothing = $read->[$n];
    $nothing //= $deep->[$n][1][0];
    $keyed->{rows}[$n]{count}++;
    pop @$popped;
    my $has = $tested && $tested->[0];
    $#$sized = $n;
    return ($looped, $read, $deep, $keyed, $popped, $tested, $sized, $nothing, $has);
}
