# The 0-1 knapsack: best[i][room] is the most that the first i items are worth within that weight.
# args: capacity=20 heaviest=6 noise:d=random:7 value:d=random:7 best:d=zeros:8x21
# bench: capacity=100000 heaviest=900 noise:d=random:500 value:d=random:500 best:d=zeros:501x100001
use v5.36;
use PerCUDA;

sub knapsack :Kernel ($capacity, $heaviest, $noise, $value, $best) {
    for my $i (1 .. @$value) {
        my $weight = 1 + int($heaviest * $noise->[ $i - 1 ]);
        for my $room (0 .. $capacity) {
            $best->[$i][$room] = $best->[ $i - 1 ][$room];
            next if $room < $weight;
            my $with = $best->[ $i - 1 ][ $room - $weight ] + $value->[ $i - 1 ];
            $best->[$i][$room] = $with if $with > $best->[$i][$room];
        }
    }
    return;
}
