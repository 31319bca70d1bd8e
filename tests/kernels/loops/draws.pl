# args: n=500
# A fixed number of draws for each trip gives the serial loop's numbers, and leaves the generator where that does.
use v5.36;
use PerCUDA;

sub draws :Kernel ($n) {
    srand 7;
    my $inside = 0;
    for (1 .. $n) {    # <- parallel
        $inside++ if rand()**2 + rand()**2 < 1;
    }
    my @sorted = sort { $b <=> $a } map { int rand 100 } 1 .. $n;    # <- parallel
    return ($inside, \@sorted, rand);
}
