# args: 3 1 2 3 4 5 5 4 3 2 1.5
use strict;
use List::Util 'sum';
use PerCUDA;

sub sma_generator {
    my $period = shift;
    my @window;
    return sub {
        push @window, shift;
        shift @window if @window > $period;
        return sum(@window) / @window;
    };
}

sub smooth :Kernel {
    my ($period, @series) = @_;
    my $short = sma_generator($period);
    my $long  = sma_generator(2 * $period);
    map { [ $short->($_), &$long($_) ] } @series;
}
