# args: items=[{"weight":9,"value":150},{"weight":13,"value":35},{"weight":53,"value":200},{"weight":50,"value":160},{"weight":15,"value":60}] capacity=80
use v5.10;
use strict;
use PerCUDA;

sub knapsack :Kernel {
    my ($items, $capacity) = @_;
    my @best = map { { value => 0, taken => [] } } 0 .. $capacity;
    my $n = 0;
    for my $item (@$items) {
        for (my $w = $capacity; $w >= $item->{weight}; $w--) {
            my $rest = $best[ $w - $item->{weight} ];
            next if $rest->{value} + $item->{value} <= $best[$w]{value};
            $best[$w] = { value => $rest->{value} + $item->{value}, taken => [ @{ $rest->{taken} }, $n ] };
        }
    } continue { $n++ }
    return @{ $best[-1] }{qw(value taken)};
}
