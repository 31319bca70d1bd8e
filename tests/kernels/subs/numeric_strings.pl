# args: words=["12","-0.5","1e3","+7","007","9007199254740991","Inf"]
# Text that looks like a number is that number, in arithmetic, as an index and in a range.
use v5.36;
use PerCUDA;

sub numbers :Kernel ($words) {
    my @squares = map { $_ * $_ } 0 .. 12;
    return ([ map { $_ + 1 } @$words ], $squares[ $words->[0] ], [ $words->[3] + 0 .. $words->[0] ], $words->[4] == 7);
}
