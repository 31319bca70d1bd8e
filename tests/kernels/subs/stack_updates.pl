# args: v=[1,2,3,4,5,6]
# An element is found before the rest of its statement changes the array's length.
use v5.36;
use PerCUDA;

sub stack_updates :Kernel ($v) {
    my @stack = @$v;
    $stack[-2] += pop @stack;
    $stack[-2] *= pop @stack;
    my $difference = $stack[-1] - pop @stack;
    my $twice      = $stack[0] + shift @stack;

    my @sparse;
    $sparse[2] &&= 1;
    return (\@stack, $difference, $twice, \@sparse);
}
