# args: v=[1,2] h={"a":1} n=4
# args: v=[1,2,3,4,5,6,7,8,9] h={"b":2,"7":3} n=1
use v5.36;
use List::Util qw(first);
use PerCUDA;

sub count_of (@items) { return scalar @items }

sub probe :Kernel ($v, $h, $n) {
    my (@lengths, @own, @passed);
    push @lengths, scalar(grep { defined } @$v[ 0 .. $n ]), scalar @$v;
    for my $item ($n > 2 ? $own[$n] : 0) { last }
    push @lengths, scalar @own;
    push @lengths, count_of($passed[9]), scalar @passed;
    push @lengths, count_of(@passed[ map { 2 * $_ } 0 .. $n ]), scalar @passed;
    push @lengths, (first { $_ } @own[ 0 .. 6 ]) // 0, scalar @own;
    push @lengths, scalar(grep { $_ } reverse @own[ 0 .. 9 ]), scalar @own;
    push @lengths, (sort { ($b // 0) <=> ($a // 0) } @own[ 0 .. 7 ])[0] // 0, scalar @own;
    push @lengths, (map { $_ // 0 } $h->{b}, @$h{ 7 .. 7 + $n }), scalar keys %$h;
    return @lengths;
}
