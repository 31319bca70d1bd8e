# args: v=[4,2,12,3,8,8,1,0,7,15,6,5,5,2] width=3
# args: v=[1.5,-2,0.25] width=1
# args: v=[3,1] width=5
# push, pop and shift keep a double-ended queue of indices; unshift builds the result backwards.
## no critic (ProhibitAmbiguousNames)
use v5.36;
use PerCUDA;

sub window_maxima :Kernel ($v, $width) {
    my (@queue, @maxima, @backwards);
    for my $i (0 .. $#$v) {
        pop @queue while @queue && $v->[ $queue[-1] ] <= $v->[$i];
        push @queue, $i;
        shift @queue if $queue[0] <= $i - $width;
        next if $i < $width - 1;
        push @maxima, $v->[ $queue[0] ];
        unshift @backwards, $queue[0];
    }
    my $last = pop @maxima;
    return (\@maxima, \@backwards, $last);
}
