# args: n=45 step=3 text="GATTACAGATTACAGGGCCCATATATGCGCGCAAATTTCCG"
# args: n=45 step=0.1 text="G"
# Counters that go with the trips, options in a hash, and a string.
use v5.36;
use PerCUDA;

sub counters :Kernel ($n, $step, $text) {
    my $options = { gain => 3, rows => $n };
    my ($k, $at, @flat, @places) = (0, 0);
    for (my $i = 0; $i < $options->{rows}; $i++) {    # <- parallel
        $flat[ $k++ ] = $options->{gain} * $i - $_ for 1 .. 12;
    }
    for my $i (reverse 0 .. $n) {
        $places[$i] = $at;
        $at += $step;
    }
    my ($strong, $bits) = (0, 0);
    for (my $i = 0; $i < length $text; $i++) {    # <- parallel
        my $base = substr $text, $i, 1;
        $strong++ if $base eq 'G' || $base eq 'C';
        $bits ^= ord($base) << $i;
    }
    return ($k, $at, \@flat, \@places, $strong, $bits);
}
