# args: 20000
use strict;
use PerCUDA;

sub shuffle {
    my $deck = shift;
    my $i = @$deck;
    while (--$i) {
        my $j = int rand($i + 1);
        @$deck[$i, $j] = @$deck[$j, $i];
    }
}

sub plausible :Kernel {
    my $trials = shift;
    srand(42);
    my $inside = grep { rand()**2 + rand()**2 < 1 } 1 .. $trials;
    my @deck = 1 .. 52;
    shuffle(\@deck);
    my $in_place = grep { $deck[$_ - 1] == $_ } 1 .. 52;
    return abs(4 * $inside / $trials - 3.1416) < 0.1, $in_place < 12, sort { $a <=> $b } @deck;
}
