# args: v=[1,2,3] none=[]
# What push, unshift, pop and shift give, on full and empty arrays, and when an array is added to itself.
use v5.36;
use PerCUDA;

sub ends :Kernel ($v, $none) {
    my @w       = @$v;
    my @lengths = (push(@w, @w), unshift(@w, @w[ 0, 1 ], 0.5), push(@w, ()));
    my @missing = (pop @$none, shift @$none, $none->[-1], $none->[0], $#$none);
    my @queue;
    for my $round (1 .. 300) {
        push @queue, $round, -$round;
        unshift @queue, pop @queue if $round % 3;
        shift @queue;
    }
    return (\@w, \@lengths, \@missing, \@queue);
}
